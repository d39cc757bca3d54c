import { api, bytes } from './client';
import type { Versioned } from './versions';

/** A project's Library, or that as one of its tasks has it. */
export function libraryOf(project: string, task?: string): Versioned {
  const id = `${project}:library${task ? `:${task}` : ''}`;
  const route = '/projects/{project}/library/{path}';
  const at = (path: string) => ({ params: { path: { project, path }, query: { task } } });
  return {
    kind: 'library',
    id,
    name: 'Library',
    store: {
      key: id,
      get: (path) => api.GET(route, { ...at(path), parseAs: 'blob' }),
      put: (path, file) => api.PUT(route, { ...at(path), ...bytes(file) }),
      remove: (path) => api.DELETE(route, at(path)),
    },
  };
}
