import { infiniteQueryOptions, queryOptions } from '@tanstack/react-query';
import { api, body, itemsOf, paging, refresh } from './client';
import { hasProjects } from './parts';
import type { Body } from './types';

const LARGEST_PAGE = 500;

const at = (project: string) => ({ params: { path: { project } } });

interface Filter {
  /** The archived ones, which are otherwise left out. */
  archived?: true;
}

const listProjects = async (filter: Filter & { limit?: number }, after?: string) =>
  hasProjects()
    ? body(api.GET('/projects', { params: { query: { ...filter, after } } }))
    : { items: [], next: null };

export const projectsQuery = (filter: Filter = {}) =>
  infiniteQueryOptions({
    queryKey: ['projects', 'list', filter],
    queryFn: ({ pageParam }) => listProjects(filter, pageParam),
    ...paging,
    select: itemsOf,
  });

/** Every page at once, for lists that are searched. */
export const allProjectsQuery = (filter: Filter = {}) =>
  queryOptions({
    queryKey: ['projects', 'all', filter],
    async queryFn() {
      const asked = { ...filter, limit: LARGEST_PAGE };
      let page = await listProjects(asked);
      const all = [...page.items];
      while (page.next) {
        page = await listProjects(asked, page.next);
        all.push(...page.items);
      }
      return all;
    },
  });

/** `project` is an id or a slug. */
export const projectQuery = (project: string) =>
  queryOptions({
    queryKey: ['projects', 'one', project],
    queryFn: () => body(api.GET('/projects/{project}', at(project))),
    // Its folder can go missing with no word from the server.
    staleTime: 0,
  });

export const projectWorkerQuery = (project: string) =>
  queryOptions({
    queryKey: ['project-worker', project],
    queryFn: () => body(api.GET('/projects/{project}/worker', at(project))),
    // A worker that dies says nothing.
    refetchInterval: 5000,
  });

/** Those that are running. Only the install's owner may ask. */
export const dedicatedWorkersQuery = queryOptions({
  queryKey: ['dedicated-workers'],
  queryFn: async () => (await body(api.GET('/dedicated-workers'))).items,
  // They come and go with no word from the server.
  staleTime: 0,
});

export async function createProject(project: Body<'/projects', 'post'>) {
  const made = await body(api.POST('/projects', { body: project }));
  await refresh('projects');
  return made;
}

export async function updateProject(project: string, change: Body<'/projects/{project}', 'patch'>) {
  await api.PATCH('/projects/{project}', { ...at(project), body: change });
  await refresh('projects');
}

export const agentLinkQuery = (project: string) =>
  queryOptions({
    queryKey: ['projects', 'agent', project],
    queryFn: () => body(api.GET('/projects/{project}/agent', at(project))),
    // It also follows who is in the organization.
    staleTime: 0,
  });

/** With no agent it is a blank slate. */
export async function linkAgent(project: string, agent: string | null) {
  await api.PUT('/projects/{project}/agent', { ...at(project), body: { agent } });
  await refresh('projects', 'context');
}

/** What deleting would take. It searches the folder, so it is asked only when that is the plan. */
export const deletionQuery = (project: string) =>
  queryOptions({
    queryKey: ['deletion', project],
    queryFn: () => body(api.GET('/projects/{project}/deletion', at(project))),
    gcTime: 0,
    refetchOnWindowFocus: false,
  });

/** `discard` is the second yes, without which the server keeps git work that exists nowhere else. */
export async function deleteProject(project: string, chats: 'keep' | 'delete', discard: boolean) {
  const query = { chats, discard: discard ? 1 : undefined };
  await api.DELETE('/projects/{project}', { params: { path: { project }, query } });
  void refresh('projects', 'chats', 'trash');
}
