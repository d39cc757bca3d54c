import { queryOptions } from '@tanstack/react-query';
import { api, body, refresh } from './client';
import type { Schedule } from './schedules';
import type { Schemas } from './types';

export type Routine = Schedule & { target: Schemas['Routine'] };
export type Heartbeat = Schemas['Heartbeat'];

export const isRoutine = (schedule: Schedule): schedule is Routine =>
  schedule.target.type === 'routine';

export const routineQuery = (id: string) =>
  queryOptions({
    queryKey: ['work', 'routine', id],
    queryFn: async () =>
      (await body(api.GET('/routines/{id}', { params: { path: { id } } }))) as Routine,
  });

export async function createRoutine(folder: string, routine: Schemas['NewRoutine']) {
  await api.POST('/folders/{folder}/routines', { params: { path: { folder } }, body: routine });
  await refresh('work');
}

/** Switching on one that was proposed accepts it. */
export async function changeRoutine(id: string, change: Schemas['RoutineChange']) {
  await api.PATCH('/routines/{id}', { params: { path: { id } }, body: change });
  await refresh('work', 'inbox');
}

export async function deleteRoutine(id: string) {
  await api.DELETE('/routines/{id}', { params: { path: { id } } });
  await refresh('work', 'inbox', 'trash');
}

/** `version` is that of the agent's WATCH.md, on which the answer depends. */
export const heartbeatQuery = (agent: string, version?: string) =>
  queryOptions({
    queryKey: ['work', agent, 'heartbeat', version],
    queryFn: () => body(api.GET('/agents/{agent}/heartbeat', { params: { path: { agent } } })),
    staleTime: 0,
  });

export async function changeHeartbeat(agent: string, change: Schemas['HeartbeatChange']) {
  await api.PATCH('/agents/{agent}/heartbeat', { params: { path: { agent } }, body: change });
  await refresh('work');
}
