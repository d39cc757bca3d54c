import { queryClient } from './client';
import { meQuery } from './session';

/** Whether the operator has a part on. It is known before a page is drawn, and stays so while that lives. */
const has = (part: 'projects' | 'publish') => () =>
  !queryClient.getQueryData(meQuery.queryKey)?.disabled.includes(part);

export const hasProjects = has('projects');
export const hasPublishing = has('publish');
