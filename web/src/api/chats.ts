import { infiniteQueryOptions, queryOptions } from '@tanstack/react-query';
import { homeQuery } from './agents';
import { api, body, itemsOf, paging, queryClient, refresh } from './client';
import { type Folder, homeFolder } from './folders';
import type { Body } from './types';

/** How many of a folder's newest chats are searched for an empty one to reuse. */
const REUSE_AMONG = 20;

const at = (id: string) => ({ params: { path: { id } } });

function listChats(folder: Folder | undefined, limit: number, after?: string) {
  const filter = folder?.project ? { projectId: folder.id } : { agentId: folder?.id };
  return body(api.GET('/chats', { params: { query: { ...filter, limit, after } } }));
}

/** The chats of one folder or of all, newest activity first. */
export const chatsQuery = (pageSize: number, folder?: Folder) =>
  infiniteQueryOptions({
    queryKey: ['chats', 'list', pageSize, folder?.id],
    queryFn: ({ pageParam }) => listChats(folder, pageSize, pageParam),
    ...paging,
    select: itemsOf,
  });

export const chatQuery = (id: string) =>
  queryOptions({
    queryKey: ['chats', 'one', id],
    queryFn: () => body(api.GET('/chats/{id}', at(id))),
  });

/** A chat with no messages in `folder`, or else in Home. One that exists is reused. */
export async function startChat(folder?: Folder) {
  folder ??= homeFolder(await queryClient.query(homeQuery));
  const chat =
    (await listChats(folder, REUSE_AMONG)).items.find(({ empty }) => empty) ??
    (await body(api.POST('/chats', { body: { projectId: folder.project?.id } })));
  queryClient.setQueryData(chatQuery(chat.id).queryKey, chat);
  void refresh('chats');
  return chat;
}

export async function updateChat(id: string, change: Body<'/chats/{id}', 'patch'>) {
  await api.PATCH('/chats/{id}', { ...at(id), body: change });
  await refresh('chats');
}

/** Moves the chat to the trash. Returns the newest one that is left. */
export async function deleteChat(id: string) {
  await api.DELETE('/chats/{id}', at(id));
  return (await listChats(undefined, 1)).items[0];
}

export async function sendMessage(id: string, message: Body<'/chats/{id}/messages', 'post'>) {
  await api.POST('/chats/{id}/messages', { ...at(id), body: message });
  // The first message of all makes the server choose a default model.
  void refresh('settings');
}

export async function retryChat(id: string) {
  await api.POST('/chats/{id}/retry', at(id));
}

export async function stopRun(id: string) {
  await api.POST('/runs/{id}/stop', at(id));
}
