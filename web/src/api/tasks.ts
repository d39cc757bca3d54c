import { infiniteQueryOptions, queryOptions } from '@tanstack/react-query';
import { api, body, itemsOf, paging, queryClient, refresh } from './client';
import type { Body, Schemas } from './types';

export type Task = Schemas['Task'];
export type TaskCard = Schemas['TaskCard'];
export type Visit = Schemas['TaskVisit'];
export type Placement = Schemas['TaskPlacement'];
export type Review = Schemas['TaskReview'];
export type Cost = Schemas['TaskCost'];
export type Save = Awaited<ReturnType<typeof saves>>[number];
export type Decision = Body<'/tasks/{id}/decision', 'post'>;

/** The board shows all that are open at once, and the ended ones a few at a time. */
const OPEN_AT_ONCE = 500;
const ENDED_AT_ONCE = 20;

export const isOpen = ({ status }: TaskCard) => status === 'running' || status === 'waiting';

export const tasksQuery = (project: string, open: boolean) =>
  infiniteQueryOptions({
    queryKey: ['work', 'tasks', project, open],
    queryFn({ pageParam: after }) {
      const query = { open, after, limit: open ? OPEN_AT_ONCE : ENDED_AT_ONCE };
      return body(api.GET('/projects/{project}/tasks', { params: { path: { project }, query } }));
    },
    ...paging,
    select: itemsOf,
  });

const at = (id: string) => ({ params: { path: { id } } });

export const taskQuery = (id: string) =>
  queryOptions({
    queryKey: ['work', 'task', id],
    queryFn: () => body(api.GET('/tasks/{id}', at(id))),
    // The Inbox shows those of other workspaces, whose changes are not announced here.
    staleTime: 0,
  });

async function saves(id: string) {
  return (await body(api.GET('/tasks/{id}/saves', at(id)))).items;
}

export const savesQuery = (id: string) =>
  queryOptions({ queryKey: ['work', 'saves', id], queryFn: () => saves(id), staleTime: 0 });

/** Shows what a change made of a task. A refusal can mean that someone else came first, so it looks again too. */
async function changed(request: Promise<{ data?: Task }>) {
  try {
    const task = await body(request);
    queryClient.setQueryData(taskQuery(task.id).queryKey, task);
    return task;
  } finally {
    void refresh('work', 'inbox');
  }
}

export const startTask = (project: string, task: Body<'/projects/{project}/tasks', 'post'>) =>
  changed(api.POST('/projects/{project}/tasks', { params: { path: { project } }, body: task }));

export const decideTask = (id: string, decision: Decision) =>
  changed(api.POST('/tasks/{id}/decision', { ...at(id), body: decision }));

export const retryTask = (id: string, comment?: string) =>
  changed(api.POST('/tasks/{id}/retry', { ...at(id), body: { comment } }));

export const skipInTask = (id: string) => changed(api.POST('/tasks/{id}/skip', at(id)));

export const stopTask = (id: string) => changed(api.POST('/tasks/{id}/stop', at(id)));
