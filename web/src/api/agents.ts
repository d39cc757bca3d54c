import { queryOptions } from '@tanstack/react-query';
import { api, body, refresh } from './client';
import type { Body } from './types';

/** The first agent, whose home is Home. */
export const homeQuery = queryOptions({
  queryKey: ['agents', 'home'],
  async queryFn() {
    const [first] = (await body(api.GET('/agents'))).items;
    if (!first) throw new Error('This workspace has no agent.');
    return first;
  },
});

export async function updateAgent(agent: string, change: Body<'/agents/{agent}', 'patch'>) {
  await api.PATCH('/agents/{agent}', { params: { path: { agent } }, body: change });
  await refresh('agents');
}
