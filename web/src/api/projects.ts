import { infiniteQueryOptions, queryOptions } from '@tanstack/react-query';
import { api, body, itemsOf, paging, refresh } from './client';
import type { Body } from './types';

export const projectsQuery = infiniteQueryOptions({
  queryKey: ['projects', 'list'],
  queryFn: ({ pageParam: after }) => body(api.GET('/projects', { params: { query: { after } } })),
  ...paging,
  select: itemsOf,
});

/** `project` is an id or a slug. */
export const projectQuery = (project: string) =>
  queryOptions({
    queryKey: ['projects', 'one', project],
    queryFn: () => body(api.GET('/projects/{project}', { params: { path: { project } } })),
    // Its folder can go missing with no word from the server.
    staleTime: 0,
  });

export async function createProject(project: Body<'/projects', 'post'>) {
  const made = await body(api.POST('/projects', { body: project }));
  await refresh('projects');
  return made;
}

export async function updateProject(project: string, change: Body<'/projects/{project}', 'patch'>) {
  await api.PATCH('/projects/{project}', { params: { path: { project } }, body: change });
  await refresh('projects');
}
