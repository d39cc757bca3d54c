import { queryOptions } from '@tanstack/react-query';
import { useEffect } from 'react';
import { api, body, queryClient } from './client';
import { lastSeq, type LogState, NO_DRAFT, receive } from './log-state';
import { listen } from './socket';
import type { Frame } from './types';

const PAGE_EVENTS = 200;
/** The most that the server sends at once. */
const LONG_PAGE_EVENTS = 500;

function fetchPage(id: string, before?: number, limit = PAGE_EVENTS) {
  const params = { path: { id }, query: { before, limit } };
  return body(api.GET('/chats/{id}/log', { params }));
}

/** Fetched once. From then on `useFollowLog` adds to its end and `loadEarlier` to its start. */
export const logQuery = (id: string) =>
  queryOptions({
    queryKey: ['log', id],
    async queryFn(): Promise<LogState> {
      const { items, next } = await fetchPage(id);
      return { events: items, earlier: next ?? null, draft: NO_DRAFT };
    },
    staleTime: Infinity,
    structuralSharing: false,
  });

function update(id: string, change: (log: LogState) => LogState) {
  queryClient.setQueryData(logQuery(id).queryKey, (log) => log && change(log));
}

/** Adds the page that ends at `before`, and as many more as it takes to hold the event at `reach`. */
export async function loadEarlier(id: string, before: number, reach = before) {
  let page = await fetchPage(id, before);
  const pages = [page.items];
  while (page.next != null && page.next > reach) {
    page = await fetchPage(id, page.next, LONG_PAGE_EVENTS);
    pages.unshift(page.items);
  }
  update(id, (log) =>
    log.earlier === before
      ? { ...log, events: [...pages, log.events].flat(), earlier: page.next ?? null }
      : log,
  );
}

/** Keeps a loaded log live. */
export function useFollowLog(id: string) {
  useEffect(
    () =>
      listen<Frame>({
        path() {
          const log = queryClient.getQueryData(logQuery(id).queryKey);
          return `/chats/${id}/events?after=${log ? lastSeq(log) : 0}`;
        },
        batchMs: 30,
        onFrames: (frames) => update(id, (log) => receive(log, frames)),
        // The server sends the draft whole to each new connection.
        onOpen: () => update(id, (log) => ({ ...log, draft: NO_DRAFT })),
      }),
    [id],
  );
}
