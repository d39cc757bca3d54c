import { queryOptions } from '@tanstack/react-query';
import { api, body, refresh } from './client';
import type { Body, Schemas } from './types';

export type Channel = Schemas['Channel'];
export type ChannelKind = Schemas['ChannelKind'];
export type Topic = Schemas['NoticeTopic'];
export type MailServer = Schemas['MailServer'];

const at = (id: string) => ({ params: { path: { id } } });

export const channelsQuery = queryOptions({
  queryKey: ['channels'],
  queryFn: () => body(api.GET('/channels')),
});

export async function addChannel(channel: Body<'/channels', 'post'>) {
  await api.POST('/channels', { body: channel });
  await refresh('channels');
}

export async function setTopics(id: string, topics: Topic[]) {
  await api.PATCH('/channels/{id}', { ...at(id), body: { topics } });
  await refresh('channels');
}

export async function testChannel(id: string) {
  try {
    await api.POST('/channels/{id}/test', at(id));
  } finally {
    await refresh('channels');
  }
}

export async function removeChannel(id: string) {
  await api.DELETE('/channels/{id}', at(id));
  await refresh('channels');
}

export const mailQuery = queryOptions({
  queryKey: ['mail-server'],
  queryFn: () => body(api.GET('/mail-server')),
});

/** The server signs in to it, and stores it only if that works. */
export async function saveMailServer(server: Body<'/mail-server', 'put'>) {
  await api.PUT('/mail-server', { body: server });
  await refresh('mail-server', 'channels');
}

export async function deleteMailServer() {
  await api.DELETE('/mail-server');
  await refresh('mail-server', 'channels');
}
