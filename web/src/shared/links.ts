import { hasPublishing } from '@/api/parts';
import { isAtLeast } from '@/api/session';
import type { Agent, Me } from '@/api/types';
import type { Panel } from './panels';

/** Each page's tabs, by their part of the URL. The first has none. */
const PROJECT_TABS = [
  { id: undefined, label: 'Overview' },
  { id: 'files', label: 'Files' },
  { id: 'tasks', label: 'Tasks' },
  { id: 'process', label: 'Process' },
  { id: 'routines', label: 'Routines' },
  { id: 'proposals', label: 'Proposals' },
  { id: 'library', label: 'Library' },
  { id: 'gallery', label: 'Gallery' },
  { id: 'publish', label: 'Publish' },
  { id: 'instructions', label: 'Instructions' },
  { id: 'notes', label: 'Notes' },
  { id: 'memory', label: 'Memory' },
  { id: 'assets', label: 'Assets' },
  { id: 'agent', label: 'Agent' },
  { id: 'tools', label: 'Tools' },
  { id: 'access', label: 'Access' },
  { id: 'budget', label: 'Budget' },
  { id: 'people', label: 'People' },
] as const;

const AGENT_TABS = [
  { id: undefined, label: 'Overview' },
  { id: 'files', label: 'Home files' },
  { id: 'memory', label: 'Memory' },
  { id: 'skills', label: 'Skills' },
  { id: 'playbook', label: 'Playbook' },
  { id: 'actions', label: 'Actions' },
  { id: 'routines', label: 'Routines' },
  { id: 'tools', label: 'Tools' },
  { id: 'access', label: 'Access' },
] as const;

export const agentTabs = ({ home }: Agent) =>
  AGENT_TABS.filter(({ id }) => id !== 'files' || home !== 'none');

const SETTINGS_TABS = [
  { id: undefined, label: 'General' },
  { id: 'tools', label: 'Tools' },
  { id: 'modes', label: 'Modes' },
  { id: 'media', label: 'Media and voice' },
  { id: 'memory', label: 'Memory' },
  { id: 'notifications', label: 'Notifications' },
  { id: 'publishing', label: 'Publishing' },
  { id: 'import', label: 'Import' },
  { id: 'trash', label: 'Trash' },
  { id: 'account', label: 'Account' },
] as const;

const isOn = ({ id }: { id?: string }) => !id?.startsWith('publish') || hasPublishing();

export const projectTabs = ({ alone }: Me) =>
  PROJECT_TABS.filter(isOn).filter(({ id }) => id !== 'people' || !alone);

export const settingsTabs = (me: Me) =>
  SETTINGS_TABS.filter(isOn).filter(({ id }) => !id || id === 'account' || isAtLeast(me, 'member'));

export type OrganizationTab = ReturnType<typeof organizationTabs>[number]['id'];

export function organizationTabs(me: Me) {
  const isAdmin = isAtLeast(me, 'admin');
  const all = [
    { id: undefined, label: 'Members', shown: true },
    { id: 'invitations', label: 'Invitations', shown: isAdmin },
    { id: 'memory', label: 'Company memory', shown: true },
    { id: 'storage', label: 'Storage', shown: isAtLeast(me, 'member') },
    { id: 'feedback', label: 'Feedback', shown: isAdmin },
    { id: 'proposed-edits', label: 'Proposed edits', shown: isAdmin },
    { id: 'audit', label: 'Audit log', shown: isAdmin },
  ] as const;
  return all.filter(({ shown }) => shown);
}

export type ProjectTab = (typeof PROJECT_TABS)[number]['id'];
export type AgentTab = (typeof AGENT_TABS)[number]['id'];
export type SettingsTab = (typeof SETTINGS_TABS)[number]['id'];

export const toChat = (chatId: string, panel?: Panel) =>
  ({ to: '/chats/$chatId', params: { chatId }, search: { panel } }) as const;

/** With no run it shows the latest that changed files. */
export const toChanges = (chatId: string, run?: string) =>
  ({ ...toChat(chatId), search: { panel: 'changes', run } }) as const;

/** Opens a chat at the event that holds a search's words. */
export const toHit = ({ chatId, seq }: { chatId: string; seq?: number | null }) =>
  ({ ...toChat(chatId), search: { at: seq ?? undefined } }) as const;

/** How the board and the list of chats are narrowed and arranged. `project` is a slug. */
export interface ListView {
  project?: string;
  grouped?: true;
}

export const toProject = ({ slug }: { slug: string }, tab?: ProjectTab) =>
  ({ to: '/projects/$project/{-$tab}', params: { project: slug, tab } }) as const;

export const toTask = (taskId: string) => ({ to: '/tasks/$taskId', params: { taskId } }) as const;

export const toProposal = (proposalId: string) =>
  ({ to: '/proposals/$proposalId', params: { proposalId } }) as const;

export const toAgent = ({ slug }: { slug: string }, tab?: AgentTab, file?: string) =>
  ({ to: '/agents/$agent/{-$tab}', params: { agent: slug, tab }, search: { file } }) as const;

export const toSettings = (tab?: SettingsTab) =>
  ({ to: '/settings/{-$tab}', params: { tab } }) as const;

export const toOrganization = (tab?: OrganizationTab) =>
  ({ to: '/organization/{-$tab}', params: { tab } }) as const;

export const showsDrive = ({ alone, inUse }: Me) => !alone || inUse.drive;

export const toDrive = (file?: string) => ({ to: '/drive', search: { file } }) as const;
