import { queryOptions } from '@tanstack/react-query';
import { api, body, refresh } from './client';
import type { Body } from './types';

const at = (agent: string) => ({ params: { path: { agent } } });

export const agentsQuery = queryOptions({
  queryKey: ['agents'],
  queryFn: async () => (await body(api.GET('/agents'))).items,
});

export async function createAgent(agent: Body<'/agents', 'post'>) {
  const made = await body(api.POST('/agents', { body: agent }));
  await refresh('agents');
  return made;
}

export async function updateAgent(agent: string, change: Body<'/agents/{agent}', 'patch'>) {
  await api.PATCH('/agents/{agent}', { ...at(agent), body: change });
  await refresh('agents');
  if (change.writeLimit) void refresh('tools');
  if (change.home) void refresh('files', 'documents', 'tools', 'context');
}

export async function duplicateAgent(agent: string) {
  const copy = await body(api.POST('/agents/{agent}/duplicate', at(agent)));
  await refresh('agents');
  return copy;
}

/** Writes the starter files that its home lacks, and returns their names. */
export async function setUpAgent(agent: string) {
  const { created } = await body(api.POST('/agents/{agent}/setup', at(agent)));
  await refresh('files', 'documents', 'context');
  return created;
}

/** Moves the agent and its home to the trash. */
export async function deleteAgent(agent: string) {
  await api.DELETE('/agents/{agent}', at(agent));
  void refresh('agents', 'projects', 'chats', 'trash');
}
