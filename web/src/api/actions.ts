import { queryOptions } from '@tanstack/react-query';
import { api, body, refresh } from './client';
import type { Schemas } from './types';

export type Action = Schemas['Action'];

/** Any program can make or remove a file, with no word from the server. */
const LOOK_EVERY_MS = 1500;

/** The actions whose conditions hold in a chat. */
export const offeredQuery = (id: string, declared: Action[]) =>
  queryOptions({
    queryKey: ['context', id, 'actions'],
    queryFn: async () =>
      (await body(api.GET('/chats/{id}/actions', { params: { path: { id } } }))).items,
    staleTime: 0,
    refetchInterval: declared.some(({ when }) => when.type !== 'always') && LOOK_EVERY_MS,
  });

/** Returns the chat that its run is in. */
export async function pressAction(id: string, action: string) {
  const params = { path: { id, action } };
  try {
    return (await body(api.POST('/chats/{id}/actions/{action}', { params, body: {} }))).chatId;
  } finally {
    void refresh('context', 'chats', 'agents', 'settings');
  }
}

/** Those that this workspace does not have yet. */
export const readyMadeQuery = queryOptions({
  queryKey: ['agents', 'ready-made'],
  queryFn: async () => (await body(api.GET('/ready-made-agents'))).items,
});

export async function addReadyMade(slug: string) {
  const added = await body(api.POST('/ready-made-agents/{slug}', { params: { path: { slug } } }));
  await refresh('agents');
  return added;
}
