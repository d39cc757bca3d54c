import { keepPreviousData, queryOptions } from '@tanstack/react-query';
import { api, body, refresh } from './client';
import type { Schemas } from './types';

export type Timing = Schemas['Timing'];
export type Schedule = Schemas['Schedule'];
export type Firing = Schemas['Firing'];

/** What a schedule goes by: its project or agent, and its routine, agent, placement or scheduled task. */
export type ScheduleKey = Pick<Schedule, 'folder' | 'id'>;

export const schedulesQuery = (folder: string) =>
  queryOptions({
    queryKey: ['work', folder, 'schedules'],
    queryFn: async () =>
      (await body(api.GET('/folders/{folder}/schedules', { params: { path: { folder } } }))).items,
    // Archiving a project, or a change of its people, holds schedules with no word about them.
    staleTime: 0,
  });

export const firingsQuery = ({ folder, id }: ScheduleKey) =>
  queryOptions({
    queryKey: ['work', folder, 'firings', id],
    async queryFn() {
      const params = { path: { folder, id } };
      return (await body(api.GET('/folders/{folder}/schedules/{id}/firings', { params }))).items;
    },
    staleTime: 0,
  });

export const timesQuery = ({ cron, at, everyMinutes, timeZone }: Timing) =>
  queryOptions({
    queryKey: ['times', cron, at, everyMinutes, timeZone],
    queryFn: () =>
      body(api.POST('/schedules/preview', { body: { cron, at, everyMinutes, timeZone } })),
    placeholderData: keepPreviousData,
  });

export async function runNow({ folder, id }: ScheduleKey) {
  const params = { path: { folder, id } };
  const firing = await body(api.POST('/folders/{folder}/schedules/{id}/firings', { params }));
  await refresh('work');
  if (firing.status === 'failed' || firing.status === 'skipped') throw new Error(firing.detail);
  return firing;
}

export const isGoing = ({ last }: Schedule) =>
  last?.status === 'running' || last?.status === 'waiting';
