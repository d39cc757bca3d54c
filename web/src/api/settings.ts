import { queryOptions } from '@tanstack/react-query';
import { api, body, refresh } from './client';

export const settingsQuery = queryOptions({
  queryKey: ['settings'],
  queryFn: () => body(api.GET('/settings')),
});

export const boundaryQuery = queryOptions({
  queryKey: ['boundary'],
  queryFn: () => body(api.GET('/boundary')),
  refetchOnWindowFocus: false,
});

export async function setDefaultModel(model: string) {
  await api.PUT('/settings', { body: { model } });
  await refresh('settings');
}
