import { infiniteQueryOptions, queryOptions } from '@tanstack/react-query';
import { api, body, bytes, itemsOf, paging, refresh } from './client';
import type { FileStore } from './files';
import type { Schemas } from './types';
import type { Versioned } from './versions';

export type ProposedEdit = Awaited<ReturnType<typeof proposedEdits>>['items'][number];
export type Difference = Schemas['Difference'];

/** An organization's drive, which has the organization's id. */
export const driveOf = (org: string): Versioned => ({
  kind: 'drive',
  id: org,
  name: 'Drive',
  store: driveStore(org),
});

export function driveStore(org: string): FileStore {
  const route = '/orgs/{org}/drive/{path}';
  const at = (path: string) => ({ params: { path: { org, path } } });
  return {
    key: org,
    get: (path) => api.GET(route, { ...at(path), parseAs: 'blob' }),
    put: (path, file) => api.PUT(route, { ...at(path), ...bytes(file) }),
    remove: (path) => api.DELETE(route, at(path)),
  };
}

function proposedEdits(org: string, after?: string) {
  return body(
    api.GET('/orgs/{org}/proposed-edits', { params: { path: { org }, query: { after } } }),
  );
}

export const proposedEditsQuery = (org: string) =>
  infiniteQueryOptions({
    queryKey: ['core', 'proposed-edits'],
    queryFn: ({ pageParam }) => proposedEdits(org, pageParam),
    ...paging,
    select: itemsOf,
    staleTime: 0,
  });

export async function decideEdit(org: string, edit: string, decision: Schemas['EditVerdict']) {
  const request = { params: { path: { org, edit } }, body: { decision } };
  await api
    .POST('/orgs/{org}/proposed-edits/{edit}/decision', request)
    .finally(() => refresh('core'));
}

export const coreChangesQuery = queryOptions({
  queryKey: ['core', 'changes'],
  queryFn: async () => (await body(api.GET('/core'))).items,
});

const ofCoreFile = (path: string) => ({ params: { path: { path: path.replace(/^\/+/, '') } } });

export async function writeCoreFile(path: string, text: string) {
  await api.PUT('/core/{path}', { ...ofCoreFile(path), ...bytes(new File([text], path)) });
  await refresh('core');
}

export async function resetCoreFile(path: string) {
  await api.DELETE('/core/{path}', ofCoreFile(path));
  await refresh('core');
}
