import { keepPreviousData, queryOptions } from '@tanstack/react-query';
import { api, body } from './client';

export interface ExportChoice {
  ignored: boolean;
  /** Unless it is chosen, the history goes along if no secret is committed. */
  history?: boolean;
}

const of = (project: string, query: ExportChoice) => ({ path: { project }, query });

export const exportContentsQuery = (project: string, choice: ExportChoice) =>
  queryOptions({
    queryKey: ['export', project, choice],
    queryFn: ({ signal }) =>
      body(api.GET('/projects/{project}/export/contents', { params: of(project, choice), signal })),
    placeholderData: keepPreviousData,
    staleTime: 0,
    gcTime: 0,
  });

export function readExport(project: string, choice: ExportChoice) {
  const params = of(project, choice);
  return body(api.GET('/projects/{project}/export', { params, parseAs: 'blob' }));
}
