import { infiniteQueryOptions, queryOptions } from '@tanstack/react-query';
import { api, body, itemsOf, paging, refresh } from './client';
import type { Body, Schemas } from './types';

export type Publication = Schemas['Publication'];
export type Snapshot = Schemas['Snapshot'];
export type Publishable = Body<'/publish/snapshots', 'post'>;

const at = (id: string) => ({ params: { path: { id } } });

export const publishConfigQuery = queryOptions({
  queryKey: ['publish-config'],
  queryFn: () => body(api.GET('/publish/config')),
});

export async function connectSite(site: Body<'/publish/config', 'put'>) {
  await api.PUT('/publish/config', { body: site });
  await refresh('publish-config');
}

export async function disconnectSite() {
  await api.DELETE('/publish/config');
  await refresh('publish-config');
}

/** It is never taken again by itself: what a person has looked through must be what they send. */
export const snapshotQuery = (what: Publishable, attempt: string) =>
  queryOptions({
    queryKey: ['snapshot', what, attempt],
    queryFn: () => body(api.POST('/publish/snapshots', { body: what })),
    staleTime: 'static',
    gcTime: 0,
  });

/** The server drops it in time anyway. */
export function discardSnapshot(id: string) {
  api.DELETE('/publish/snapshots/{id}', at(id)).catch(() => undefined);
}

export async function sendSnapshot(id: string, how: Schemas['Sending']) {
  const sent = await body(api.POST('/publish/snapshots/{id}/send', { ...at(id), body: how }));
  void refresh('publications');
  return sent;
}

/** `of` is a chat, or a project or an agent with its chats. */
export const publicationsQuery = (of?: string) =>
  infiniteQueryOptions({
    queryKey: ['publications', of],
    queryFn: ({ pageParam: after }) =>
      body(api.GET('/publications', { params: { query: { of, after } } })),
    ...paging,
    select: itemsOf,
    // Links expire, and colleagues publish, with no word from the server.
    staleTime: 0,
  });

export async function changePublication(id: string, change: Schemas['PublicationChange']) {
  await api.PATCH('/publications/{id}', { ...at(id), body: change });
  await refresh('publications');
}

export async function revokePublication(id: string) {
  await api.DELETE('/publications/{id}', at(id));
  await refresh('publications');
}
