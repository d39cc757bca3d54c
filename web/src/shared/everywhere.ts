import { hasProjects } from '@/api/parts';

/** The word after “every”, for a skill that all chats have. */
export const everywhere = () => (hasProjects() ? 'project' : 'chat');
