import { useQuery } from '@tanstack/react-query';
import { useLocation, useNavigate } from '@tanstack/react-router';
import { useEffect, useEffectEvent, useRef } from 'react';
import { onChange } from '@/api/changes';
import { chatQuery } from '@/api/chats';
import { queryClient } from '@/api/client';
import { type Approval, type Notice, wholeInboxQuery } from '@/api/inbox';
import type { Change } from '@/api/types';
import { useWorkspace, workspaceHref } from '@/api/workspaces';
import { describe } from '@/shared/requests';
import { pathsInView, useIsLeader, useShareView } from './tabs';

interface News {
  /** What it is about. It takes the place of an earlier one with the same tag. */
  tag: string;
  title: string;
  body: string;
  /** With none, a click opens the Inbox. */
  page?: { path: string; workspace?: string | null };
}

/** This tab's notifications, by tag. */
const shown = new Map<string, Notification>();

function withdraw(tag: string) {
  shown.get(tag)?.close();
  shown.delete(tag);
}

async function newsOfEnd({ id, workspace, status }: Extract<Change, { type: 'ended' }>) {
  const path = `/chats/${id}`;
  // Whoever stopped a run knows of it.
  if (status === 'stopped' || (await pathsInView()).includes(path)) return undefined;
  const chat = await queryClient.query(chatQuery(id)).catch(() => undefined);
  // Work that runs itself raises a notice if it has anything to say.
  if (chat?.origin) return undefined;
  const body = status === 'failed' ? 'The run failed.' : 'The run is done.';
  return { tag: id, title: chat?.title ?? 'Workstead', body, page: { path, workspace } };
}

async function newsOfApproval(approval: Approval) {
  const { id, request, runId, chatId, chatTitle, folderName, workspaceId } = approval;
  const page = runId && chatId ? { path: `/chats/${chatId}`, workspace: workspaceId } : undefined;
  const paths = await pathsInView();
  // One with no run has no chat to be looked at, so any page will do: each shows the count.
  if (page ? paths.includes(page.path) || paths.includes('/inbox') : paths.length > 0)
    return undefined;
  const { question, subject } = describe(request);
  return { tag: id, title: chatTitle ?? folderName, body: `${question}\n${subject}`, page };
}

async function newsOfNotice({ id, title, text, path, workspaceId, folderName }: Notice) {
  if ((await pathsInView()).some((inView) => [path, '/inbox'].includes(inView))) return undefined;
  const page = { path, workspace: workspaceId };
  return { tag: id, title: folderName ? `${folderName} · ${title}` : title, body: text, page };
}

/** Raises the browser's notifications, from one tab however many are open. */
export function Watcher() {
  useShareView(useLocation({ select: ({ pathname }) => pathname }));
  const leads = useIsLeader();
  const here = useWorkspace();
  const navigate = useNavigate();

  const notify = useEffectEvent(async (find: () => Promise<News | undefined>) => {
    const news = leads && (await find());
    if (!news) return;
    const { tag, title, body, page = { path: '/inbox' } } = news;
    // One that only replaces another makes no sound.
    withdraw(tag);
    const notification = new Notification(title, { tag, body, icon: '/icon.svg' });
    shown.set(tag, notification);
    notification.onclick = () => {
      window.focus();
      withdraw(tag);
      if (!page.workspace || page.workspace === here?.id) void navigate({ to: page.path });
      else location.assign(workspaceHref(page.workspace, page.path));
    };
  });

  useEffect(
    () =>
      onChange((change) => {
        if (change.type === 'ended') void notify(() => newsOfEnd(change));
      }),
    [],
  );

  // What waited before this page was opened is no news.
  const inbox = useQuery(wholeInboxQuery).data;
  const known = useRef<Set<string>>(null);
  useEffect(() => {
    if (!inbox) return;
    const { items: approvals, notices } = inbox;
    const waiting = new Set([...approvals, ...notices].map(({ id }) => id));
    const before = known.current ?? waiting;
    known.current = waiting;
    for (const id of before) if (!waiting.has(id)) withdraw(id);
    for (const approval of approvals)
      if (!before.has(approval.id) && !approval.askedOf)
        void notify(() => newsOfApproval(approval));
    for (const notice of notices)
      if (!before.has(notice.id)) void notify(() => newsOfNotice(notice));
  }, [inbox]);

  return null;
}
