import { infiniteQueryOptions, queryOptions } from '@tanstack/react-query';
import { api, body, itemsOf, paging } from './client';
import { type FileStore, refreshFiles } from './files';
import type { Folder } from './folders';

export type Version = Awaited<ReturnType<typeof versions>>['items'][number];

/** A tree that keeps its files' versions, and lies in no folder. */
export interface Versioned {
  kind: 'drive' | 'library';
  /** What the routes of folders take. */
  id: string;
  name: string;
  store: FileStore;
}

/** What the Files panel shows. */
export type Browsed = Folder | Versioned;

export const isVersioned = (browsed: Browsed) => 'kind' in browsed;

export const isLibrary = (browsed: Browsed) => isVersioned(browsed) && browsed.kind === 'library';

function versions(folder: string, query: { path: string; after?: string }) {
  return body(api.GET('/folders/{folder}/versions', { params: { path: { folder }, query } }));
}

/** `current` is the file's version now, so that a change to it brings the history up to date. */
export const historyQuery = (folder: string, path: string, current?: string) =>
  infiniteQueryOptions({
    queryKey: ['files', folder, 'history', path, current],
    queryFn: ({ pageParam: after }) => versions(folder, { path, after }),
    ...paging,
    select: itemsOf,
    staleTime: 0,
  });

export const deletedFilesQuery = (folder: string) =>
  infiniteQueryOptions({
    queryKey: ['files', folder, 'deleted'],
    queryFn: ({ pageParam: after }) =>
      body(
        api.GET('/folders/{folder}/deleted-files', {
          params: { path: { folder }, query: { after } },
        }),
      ),
    ...paging,
    select: itemsOf,
    staleTime: 0,
  });

const ofVersion = (folder: string, version: number) => ({ params: { path: { folder, version } } });

export const differenceQuery = (folder: string, version: number) =>
  queryOptions({
    queryKey: ['difference', folder, version],
    queryFn: () =>
      body(api.GET('/folders/{folder}/versions/{version}/difference', ofVersion(folder, version))),
    staleTime: Infinity,
  });

export function readVersion(folder: string, version: number) {
  return body(
    api.GET('/folders/{folder}/versions/{version}', {
      ...ofVersion(folder, version),
      parseAs: 'blob',
    }),
  );
}

export const versionBytesQuery = (folder: string, version: number) =>
  queryOptions({
    queryKey: ['bytes', folder, version],
    queryFn: async () => new Uint8Array(await (await readVersion(folder, version)).arrayBuffer()),
    staleTime: Infinity,
    gcTime: 0,
  });

export async function restoreVersion(folder: string, version: number) {
  await api.POST('/folders/{folder}/versions/{version}/restore', ofVersion(folder, version));
  await refreshFiles();
}
