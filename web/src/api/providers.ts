import { queryOptions } from '@tanstack/react-query';
import { api, body, queryClient, refresh } from './client';
import type { Body } from './types';

export const providersQuery = queryOptions({
  queryKey: ['providers'],
  queryFn: async () => (await body(api.GET('/providers'))).items,
});

export type Preset = Awaited<ReturnType<typeof listPresets>>[number];

async function listPresets() {
  return (await body(api.GET('/provider-presets'))).items;
}

export const presetsQuery = queryOptions({
  queryKey: ['presets'],
  queryFn: listPresets,
  staleTime: Infinity,
});

export const modelsQuery = (name: string) =>
  queryOptions({
    queryKey: ['models', name],
    queryFn: () => body(api.GET('/providers/{name}/models', { params: { path: { name } } })),
    staleTime: 5 * 60_000,
    refetchOnWindowFocus: false,
  });

/** The server tests the provider, and stores it only if it works. */
export async function saveProvider(name: string, provider: Body<'/providers/{name}', 'put'>) {
  const params = { path: { name } };
  const models = await body(api.PUT('/providers/{name}', { params, body: provider }));
  queryClient.setQueryData(modelsQuery(name).queryKey, models);
  await refresh('providers', 'settings');
  return models;
}

export async function deleteProvider(name: string) {
  await api.DELETE('/providers/{name}', { params: { path: { name } } });
  await refresh('providers', 'settings');
}
