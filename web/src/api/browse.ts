import { keepPreviousData, queryOptions } from '@tanstack/react-query';
import { api, body, queryClient } from './client';
import { type FileStore, homeStore, projectStore, refreshFiles, storedBytesQuery } from './files';
import type { Schemas } from './types';
import { type Browsed, isVersioned } from './versions';

export type Entry = Schemas['FolderEntry'];
export type Listing = Schemas['FolderListing'];
export type Stat = Awaited<ReturnType<typeof stat>>[number];

const POLL_MS = 1500;
/** The server's limit for one request. */
const MOST_STATS = 1000;

const byName = new Intl.Collator('en', { numeric: true }).compare;
const rank = ({ kind }: Entry) => (kind === 'folder' ? 0 : 1);
const at = ({ id }: Browsed) => ({ path: { folder: id } });

export function storeOf(folder: Browsed): FileStore {
  if (isVersioned(folder)) return folder.store;
  return folder.project ? projectStore(folder.id, 'files') : homeStore(folder.id);
}

export const locationQuery = (folder: Browsed) =>
  queryOptions({
    queryKey: ['location', folder.id, folder.name],
    queryFn: () => body(api.GET('/folders/{folder}/location', { params: at(folder) })),
  });

/** Folders first. It may be long, so it is fetched again only when `statsQuery` sees it change. */
export const listingQuery = (folder: Browsed, path: string) =>
  queryOptions({
    queryKey: ['listing', folder.id, path],
    async queryFn() {
      const params = { ...at(folder), query: { path } };
      const listing = await body(api.GET('/folders/{folder}/entries', { params }));
      listing.items.sort((a, b) => rank(a) - rank(b) || byName(a.name, b.name));
      return listing;
    },
    staleTime: Infinity,
    structuralSharing: false,
  });

/** Those of these paths that exist. */
export async function stat(folder: Browsed, paths: string[]) {
  const found = [];
  for (let start = 0; start < paths.length; start += MOST_STATS) {
    const some = { params: at(folder), body: { paths: paths.slice(start, start + MOST_STATS) } };
    found.push(...(await body(api.POST('/folders/{folder}/stat', some))).items);
  }
  return found;
}

/** Polls while the page is visible, and has the listings of folders that changed fetched again. */
export const statsQuery = (folder: Browsed, paths: string[]) =>
  queryOptions({
    queryKey: ['files', folder.id, 'stats', paths],
    async queryFn() {
      const stats = await stat(folder, paths);
      for (const { path, version } of stats) {
        const { queryKey } = listingQuery(folder, path);
        const listing = queryClient.getQueryState(queryKey);
        if (listing?.fetchStatus === 'idle' && listing.data?.version !== version) {
          void queryClient.invalidateQueries({ queryKey });
        }
      }
      return stats;
    },
    refetchInterval: POLL_MS,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });

/** A file's bytes. Those of the version before stay until the next have come. */
export function bytesQuery(folder: Browsed, { path, version }: Stat) {
  const file = { path, version };
  return queryOptions({
    ...storedBytesQuery(storeOf(folder), file),
    placeholderData: keepPreviousData,
  });
}

export function readZip(folder: Browsed, path: string) {
  const params = { ...at(folder), query: { path } };
  return body(api.GET('/folders/{folder}/zip', { params, parseAs: 'blob' }));
}

export async function createEntry(folder: Browsed, path: string, isFolder: boolean) {
  await api.POST('/folders/{folder}/entries', { params: at(folder), body: { path, isFolder } });
  void refreshFiles();
}

export async function moveEntry(folder: Browsed, from: string, to: string) {
  await api.POST('/folders/{folder}/move', { params: at(folder), body: { from, to } });
  void refreshFiles();
}
