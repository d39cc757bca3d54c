import { queryOptions } from '@tanstack/react-query';
import { api, body, refresh } from './client';
import type { Switches, ToolLayer, ToolState } from './types';

/** One of the places where tools are switched. */
export interface Layer {
  name: ToolState['layer'];
  key: string;
  get: () => Promise<{ data?: ToolLayer }>;
  put: (switches: Switches) => Promise<unknown>;
}

export const settingsLayer: Layer = {
  name: 'settings',
  key: 'settings',
  get: () => api.GET('/tools'),
  put: (body) => api.PUT('/tools', { body }),
};

export const projectLayer = (project: string): Layer => ({
  name: 'project',
  key: project,
  get: () => api.GET('/projects/{project}/tools', { params: { path: { project } } }),
  put: (body) => api.PUT('/projects/{project}/tools', { params: { path: { project } }, body }),
});

export const agentLayer = (agent: string): Layer => ({
  name: 'agent',
  key: agent,
  get: () => api.GET('/agents/{agent}/tools', { params: { path: { agent } } }),
  put: (body) => api.PUT('/agents/{agent}/tools', { params: { path: { agent } }, body }),
});

export const chatLayer = (id: string): Layer => ({
  name: 'chat',
  key: id,
  get: () => api.GET('/chats/{id}/tools', { params: { path: { id } } }),
  put: (body) => api.PUT('/chats/{id}/tools', { params: { path: { id } }, body }),
});

export const toolsQuery = (layer: Layer) =>
  queryOptions({ queryKey: ['tools', layer.key], queryFn: () => body(layer.get()) });

export async function saveSwitches(layer: Layer, switches: Switches) {
  await layer.put(switches);
  await refresh('tools', 'context', 'projects', 'agents');
}
