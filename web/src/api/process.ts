import { infiniteQueryOptions, queryOptions, useQuery } from '@tanstack/react-query';
import { api, body, bytes, paging, queryClient, refresh } from './client';
import type { Body, Schemas } from './types';

export type Process = Schemas['ShownProcess'];
export type Placement = Schemas['ShownPlacement'];
export type Decision = Schemas['RaisedDecision'];
export type Webhook = Schemas['TaskWebhook'];

const at = (project: string) => ({ params: { path: { project } } });

/** Among the projects' keys, since it also names agents and people. Each save is a change of its project. */
export const processQuery = (project: string) =>
  queryOptions({
    queryKey: ['projects', 'process', project],
    queryFn: () => body(api.GET('/projects/{project}/process', at(project))),
  });

export const useProcess = (project: string) => useQuery(processQuery(project));

async function saved(project: string, process: Process) {
  // An answer that is on its way was read before this one.
  await queryClient.cancelQueries(processQuery(project));
  queryClient.setQueryData(processQuery(project).queryKey, process);
  void refresh('work');
  return process;
}

export async function saveProcess(project: string, change: Schemas['ProcessChange']) {
  const put = api.PUT('/projects/{project}/process', { ...at(project), body: change });
  return saved(project, await body(put));
}

/** `id` is that of a placement or a start. */
export async function switchSchedule(project: string, id: string, on: boolean) {
  const patch = api.PATCH('/projects/{project}/process/schedules/{id}', {
    params: { path: { project, id } },
    body: { on },
  });
  return saved(project, await body(patch));
}

export async function exportProcess(project: string) {
  return (await body(api.GET('/projects/{project}/process/file', at(project)))).text;
}

/** Returns what the server has to say of it. */
export async function importProcess(
  project: string,
  file: File,
  query: { version: number; timeZone?: string },
) {
  const { process, notes } = await body(
    api.PUT('/projects/{project}/process/file', {
      params: { path: { project }, query },
      ...bytes(file),
    }),
  );
  await refresh('agents');
  await saved(project, process);
  return notes;
}

export const templatesQuery = queryOptions({
  queryKey: ['process-templates'],
  queryFn: async () => (await body(api.GET('/process-templates'))).items,
  staleTime: Infinity,
});

export const webhookQuery = (project: string) =>
  queryOptions({
    queryKey: ['work', 'webhook', project],
    queryFn: () => body(api.GET('/projects/{project}/process/webhook', at(project))),
    staleTime: 0,
  });

export async function saveWebhook(
  project: string,
  change: Body<'/projects/{project}/process/webhook', 'put'>,
) {
  const put = api.PUT('/projects/{project}/process/webhook', { ...at(project), body: change });
  const { webhook } = await body(put);
  await refresh('work');
  return webhook;
}

export async function deleteWebhook(project: string) {
  await api.DELETE('/projects/{project}/process/webhook', at(project));
  await refresh('work');
}

export const decisionsQuery = (project: string, decided: boolean) =>
  infiniteQueryOptions({
    queryKey: ['work', 'decisions', project, decided],
    queryFn: ({ pageParam: after }) =>
      body(
        api.GET('/projects/{project}/decisions', {
          params: { path: { project }, query: { decided, after, limit: 20 } },
        }),
      ),
    ...paging,
  });

export const decisionQuery = (decision: string) =>
  queryOptions({
    queryKey: ['work', 'decision', decision],
    queryFn: () => body(api.GET('/decisions/{decision}', { params: { path: { decision } } })),
  });

export async function decide(decision: string, ruling: Schemas['NewRuling']) {
  try {
    await api.POST('/decisions/{decision}', { params: { path: { decision } }, body: ruling });
  } finally {
    // Someone else may have been first.
    await refresh('work', 'inbox', 'memory');
  }
}
