import { queryOptions } from '@tanstack/react-query';
import { api, body, queryClient, refresh } from './client';
import { loadEarlier, logQuery } from './log';
import type { components } from './schema.gen';
import type { Body, Event } from './types';

export type Run = components['schemas']['Run'];
export type RunChanges = components['schemas']['RunChanges'];

/** What is read from the files that an undo changes. */
const AFFECTED = ['changes', 'context', 'documents', 'files'];

const at = (id: string) => ({ params: { path: { id } } });

export const runQuery = (id: string) =>
  queryOptions({
    queryKey: ['runs', id],
    queryFn: () => body(api.GET('/runs/{id}', at(id))),
  });

/** Clashes depend on the files as they are now, so no answer is kept, or shared across `asOf`s. */
export const changesQuery = (id: string, asOf?: number) =>
  queryOptions({
    queryKey: ['changes', id, asOf],
    queryFn: () => body(api.GET('/runs/{id}/changes', at(id))),
    staleTime: 0,
    gcTime: 0,
  });

/** All of a run's events, of which a long one may have only the last loaded. */
export async function eventsOf(run: Run): Promise<Event[]> {
  const { events, earlier } = await queryClient.query(logQuery(run.chatId));
  if (earlier === null || earlier <= run.firstSeq) {
    return events.filter(({ runId }) => runId === run.id);
  }
  await loadEarlier(run.chatId, earlier);
  return eventsOf(run);
}

export async function undoRun(id: string, how: Body<'/runs/{id}/undo', 'post'>) {
  await api.POST('/runs/{id}/undo', { ...at(id), body: how });
  void refresh(...AFFECTED);
}

export async function redoRun(id: string, how: Body<'/runs/{id}/redo', 'post'>) {
  await api.POST('/runs/{id}/redo', { ...at(id), body: how });
  void refresh(...AFFECTED);
}
