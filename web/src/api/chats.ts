import { infiniteQueryOptions, queryOptions } from '@tanstack/react-query';
import { agentsQuery } from './agents';
import { holdNew, mayReuse } from './blanks';
import { api, body, itemsOf, paging, queryClient, refresh } from './client';
import { type Folder, homeFolder, placeOf, projectFolder } from './folders';
import { hasProjects } from './parts';
import { projectQuery } from './projects';
import type { Body, Chat, Project } from './types';

/** How many of a folder's newest chats are searched for an empty one to reuse. */
const REUSE_AMONG = 20;

/** What the server calls a chat until it has a title. */
const UNTITLED = 'New chat';

const at = (id: string) => ({ params: { path: { id } } });

/** Which chats a list holds. With no scope it holds all. */
export type Scope = Folder | 'unbound';

function filterOf(scope?: Scope) {
  if (scope === 'unbound') return { unbound: true };
  return scope?.project ? { projectId: scope.id } : { agentId: scope?.id };
}

interface Only {
  status?: string;
  pinned?: true;
  /** The archived ones, which are otherwise left out. */
  archived?: true;
}

/** It has no message, prompt or title, so it is nobody's work yet. */
export function isBlank({ empty, prompt, title }: Chat): boolean {
  return empty && !prompt && title === UNTITLED;
}

function listChats(scope: Scope | undefined, limit: number, only?: Only, after?: string) {
  const filter = { ...filterOf(scope), ...only };
  return body(api.GET('/chats', { params: { query: { ...filter, limit, after } } }));
}

/** Newest activity first. */
export const chatsQuery = (pageSize: number, scope?: Scope, only?: Only) =>
  infiniteQueryOptions({
    queryKey: ['chats', 'list', pageSize, filterOf(scope), only],
    queryFn: ({ pageParam }) => listChats(scope, pageSize, only, pageParam),
    ...paging,
    select: itemsOf,
  });

export const chatQuery = (id: string) =>
  queryOptions({
    queryKey: ['chats', 'one', id],
    queryFn: () => body(api.GET('/chats/{id}', at(id))),
  });

/** What the chat's next model call will hold. */
export const contextQuery = (id: string) =>
  queryOptions({
    queryKey: ['context', id],
    queryFn: () => body(api.GET('/chats/{id}/context', at(id))),
    staleTime: 0,
  });

/** The home of the agent that is picked for new chats. */
async function defaultFolder(): Promise<Folder> {
  const agent = (await queryClient.query(agentsQuery)).find(({ isDefault }) => isDefault);
  if (!agent) throw new Error('No agent is picked for new chats. Pick one on the Agents page.');
  return homeFolder(agent);
}

/** The person's active project, else the default folder. It is asked anew, as any tab may have set it. */
async function preselectedFolder(): Promise<Folder> {
  if (!hasProjects()) return defaultFolder();
  const { projectId } = await body(api.GET('/active-project'));
  if (!projectId) return defaultFolder();
  return projectFolder(await queryClient.query(projectQuery(projectId)));
}

/** Moves a chat that has not begun, and has later ones start in the same project, or in none. */
export async function pickProject(chat: string, project?: Project, withAgent?: string) {
  // First, so that it holds by the time that the pick is shown.
  await api.PUT('/active-project', { body: { projectId: project?.id ?? null } });
  if (project) await updateChat(chat, { projectId: project.id, withAgent });
  else await moveChat(chat, await defaultFolder());
}

/** A blank chat in `folder`, or else in the preselected one. One that no other tab has is reused. */
export async function startChat(folder?: Folder) {
  folder ??= await preselectedFolder();
  for (const chat of (await listChats(folder, REUSE_AMONG)).items.filter(isBlank)) {
    if (!(await mayReuse(chat.id))) continue;
    queryClient.setQueryData(chatQuery(chat.id).queryKey, chat);
    return chat;
  }
  return startFreshChat(folder);
}

/** A chat of its own, with none of the choices that were made in an empty one. */
export async function startFreshChat(folder: Folder) {
  const chat = await body(api.POST('/chats', { body: placeOf(folder) }));
  await holdNew(chat.id);
  queryClient.setQueryData(chatQuery(chat.id).queryKey, chat);
  void refresh('chats');
  return chat;
}

export async function latestChat(folder: Folder) {
  return (await listChats(folder, 1)).items[0] ?? startChat(folder);
}

export async function updateChat(id: string, change: Body<'/chats/{id}', 'patch'>) {
  await api.PATCH('/chats/{id}', { ...at(id), body: change });
  // A ready-made agent is added as it is picked.
  if (change.agent ?? change.withAgent) await refresh('agents');
  await refresh('chats', 'context', 'tools');
}

export function moveChat(id: string, folder: Folder) {
  return updateChat(id, placeOf(folder));
}

/** Copies the chat as far as the `ended` event at `upTo`, or else every run that has ended. */
export async function forkChat(id: string, upTo?: number) {
  const fork = await body(api.POST('/chats/{id}/fork', { ...at(id), body: { upTo } }));
  void refresh('chats');
  return fork;
}

export function exportChat(id: string, format: 'markdown' | 'json') {
  const params = { path: { id }, query: { format } };
  return body(api.GET('/chats/{id}/export', { params, parseAs: 'blob' }));
}

/** Has the chat's next message start from the instructions and the agent link as they are now. */
export async function reloadChat(id: string) {
  await api.POST('/chats/{id}/reload', at(id));
  await refresh('context');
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
