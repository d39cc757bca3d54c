import { queryOptions } from '@tanstack/react-query';
import { api, body, refresh } from './client';
import type { Body, Status } from './types';

export const statusesQuery = queryOptions({
  queryKey: ['statuses'],
  queryFn: async () => (await body(api.GET('/statuses'))).items,
});

/** One with an empty id is new. */
export async function saveStatuses(items: Status[]) {
  await api.PUT('/statuses', { body: { items } });
  await refresh('statuses', 'chats');
}

export async function createCard(card: Body<'/chats', 'post'>) {
  await api.POST('/chats', { body: card });
  await refresh('chats');
}
