import { queryOptions } from '@tanstack/react-query';
import { api, body, refresh } from './client';
import type { Body } from './types';

export const DEFAULT_MODE = 'default';

const at = (mode: string) => ({ params: { path: { mode } } });

export const modesQuery = queryOptions({
  queryKey: ['modes', 'list'],
  queryFn: async () => (await body(api.GET('/modes'))).items,
});

/** It also answers for a deleted mode, which the chats that have it keep. */
export const modeQuery = (mode: string) =>
  queryOptions({
    queryKey: ['modes', 'one', mode],
    queryFn: () => body(api.GET('/modes/{mode}', at(mode))),
  });

/** With no `id` it makes a new one. */
export async function saveMode(id: string | undefined, mode: Body<'/modes', 'post'>) {
  await (id
    ? api.PUT('/modes/{mode}', { ...at(id), body: mode })
    : api.POST('/modes', { body: mode }));
  await refresh('modes', 'tools', 'context');
}

export async function deleteMode(id: string) {
  await api.DELETE('/modes/{mode}', at(id));
  await refresh('modes');
}
