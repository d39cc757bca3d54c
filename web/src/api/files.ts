import { queryOptions } from '@tanstack/react-query';
import { formatBytes } from '@/lib/format';
import { api, body, bytes, refresh } from './client';
import type { FileEntry, Trashed } from './types';

/** The server's limit, checked here too so that a large file is refused before it is sent. */
export const MAX_FILE_BYTES = 100 * 1024 * 1024;

/** Files that people upload, download and remove: a project's assets or folder, or a home. */
export interface FileStore {
  key: string;
  get: (path: string) => Promise<{ data?: Blob }>;
  put: (path: string, file: File) => Promise<unknown>;
  remove: (path: string) => Promise<{ data?: Trashed }>;
}

/** One that is small enough to be listed whole. */
export interface ListedStore extends FileStore {
  list: () => Promise<{ data?: { items: FileEntry[] } }>;
}

export function projectStore(project: string, tree: 'assets' | 'files'): FileStore {
  const route = `/projects/{project}/${tree}/{path}` as const;
  const at = (path: string) => ({ params: { path: { project, path } } });
  return {
    key: project,
    get: (path) => api.GET(route, { ...at(path), parseAs: 'blob' }),
    put: (path, file) => api.PUT(route, { ...at(path), ...bytes(file) }),
    remove: (path) => api.DELETE(route, at(path)),
  };
}

export function assetStore(project: string): ListedStore {
  return {
    ...projectStore(project, 'assets'),
    list: () => api.GET('/projects/{project}/assets', { params: { path: { project } } }),
  };
}

export function homeStore(agent: string): ListedStore {
  const route = '/agents/{agent}/files/{path}';
  const at = (path: string) => ({ params: { path: { agent, path } } });
  return {
    key: agent,
    list: () => api.GET('/agents/{agent}/files', { params: { path: { agent } } }),
    get: (path) => api.GET(route, { ...at(path), parseAs: 'blob' }),
    put: (path, file) => api.PUT(route, { ...at(path), ...bytes(file) }),
    remove: (path) => api.DELETE(route, at(path)),
  };
}

export const filesQuery = (store: ListedStore) =>
  queryOptions({
    queryKey: ['files', store.key],
    queryFn: async () => (await body(store.list())).items,
    staleTime: 0,
  });

export const refreshFiles = () => refresh('files', 'documents', 'context', 'trash');

export function readFile(store: FileStore, path: string) {
  return body(store.get(path));
}

/** A file's bytes, fetched again when any part of `file` changes. */
export const storedBytesQuery = (store: FileStore, file: { path: string }) =>
  queryOptions({
    queryKey: ['bytes', store.key, file],
    queryFn: async () => new Uint8Array(await (await readFile(store, file.path)).arrayBuffer()),
    staleTime: Infinity,
    gcTime: 0,
  });

/** Call `refreshFiles` after the last of a batch. */
export async function uploadFile(store: FileStore, path: string, file: File) {
  if (file.size > MAX_FILE_BYTES) throw new Error(`It is over ${formatBytes(MAX_FILE_BYTES)}.`);
  await store.put(path, file);
}

/** Moves a file or a folder to the trash. */
export async function removeFile(store: FileStore, path: string) {
  const trashed = await body(store.remove(path));
  await refreshFiles();
  return trashed;
}
