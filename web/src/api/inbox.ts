import { queryOptions, useQuery } from '@tanstack/react-query';
import { api, body, refresh } from './client';
import type { Schemas } from './types';

export type Approval = Schemas['Approval'];
export type ApprovalRequest = Schemas['ApprovalRequest'];
export type Choice = Schemas['Choice'];
export type NewDecision = Schemas['NewDecision'];
export type Notice = Schemas['Notice'];

/** All that waits for this person, and their news, in every workspace. */
export const wholeInboxQuery = queryOptions({
  queryKey: ['inbox'],
  queryFn: () => body(api.GET('/inbox')),
});

/** Its approvals. */
export const inboxQuery = { ...wholeInboxQuery, select: ({ items }: Schemas['Inbox']) => items };

export function useInboxCount(): number {
  const count = ({ items, notices }: Schemas['Inbox']) => items.length + notices.length;
  return useQuery({ ...wholeInboxQuery, select: count }).data ?? 0;
}

export const waits = ({ topic }: Notice) => topic === 'decisions';

export async function decide(id: string, decision: NewDecision) {
  try {
    await api.POST('/approvals/{id}/decision', { params: { path: { id } }, body: decision });
  } finally {
    // A refusal can mean that it waits no longer.
    await refresh('inbox');
  }
}

export async function dismiss(notices: Notice[]) {
  await api.POST('/inbox/dismissals', { body: { ids: notices.map(({ id }) => id) } });
  await refresh('inbox');
}
