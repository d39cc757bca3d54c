import { queryOptions } from '@tanstack/react-query';
import { api, body, refresh } from './client';
import type { Schemas } from './types';

export type Grant = Schemas['Grant'];
export type Images = Schemas['Images'];
export type NewGrant = Schemas['NewGrant'];

export const grantsQuery = (folder: string) =>
  queryOptions({
    queryKey: ['grants', folder],
    queryFn: async () =>
      (await body(api.GET('/folders/{folder}/grants', { params: { path: { folder } } }))).items,
    // A folder or the SSH agent can go with no word from the server.
    staleTime: 0,
  });

export const imagesQuery = queryOptions({
  queryKey: ['images'],
  queryFn: () => body(api.GET('/images')),
});

export async function addGrant(folder: string, grant: NewGrant) {
  await api.POST('/folders/{folder}/grants', { params: { path: { folder } }, body: grant });
  await refresh('grants', 'context');
}

export async function revokeGrant(folder: string, { kind, name }: Grant) {
  const params = { path: { folder }, query: { kind, name } };
  await api.DELETE('/folders/{folder}/grants', { params });
  await refresh('grants', 'context');
}
