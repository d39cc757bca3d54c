import { useEffect, useState } from 'react';
import { queryClient, refresh } from './client';
import { checkSession } from './session';
import { listen } from './socket';
import type { Change } from './types';

/** Other programs change these too, with no word from the server. */
const FROM_FILES = ['context', 'documents', 'files'];

/** One record's change touches several of these, as a chat's does its project's count. */
const RECORDS = [
  'chats',
  'projects',
  'agents',
  'statuses',
  'tools',
  'trash',
  'inbox',
  ...FROM_FILES,
];

/** What each kind of change makes old. The end of a run comes with a change of its chat. */
const STALE: Record<Change['type'], string[]> = {
  chat: RECORDS,
  project: RECORDS,
  agent: [...RECORDS, 'me', 'skills'],
  board: RECORDS,
  skills: ['skills', 'context', 'trash'],
  connectors: ['connectors', 'tools', 'context'],
  memory: ['memory', 'context'],
  jobs: ['jobs'],
  work: ['work'],
  access: ['grants', 'context'],
  workspaces: ['workspaces', 'trash', 'me', 'members'],
  people: ['workspaces', ...RECORDS],
  inbox: ['inbox'],
  notices: ['inbox', 'channels'],
  ended: ['me'],
};

const listeners = new Set<(change: Change) => void>();

/** Hears every change that the server announces, until the returned function is called. */
export function onChange(listener: (change: Change) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Keeps what is on screen up to date with the server. Returns false while that is out of reach. */
export function useChanges(): boolean {
  const [connected, setConnected] = useState(true);
  useEffect(
    () =>
      listen<Change>({
        path: () => '/events',
        batchMs: 100,
        onFrames(changes) {
          void refresh(...new Set(changes.flatMap(({ type }) => STALE[type])));
          for (const change of changes) for (const listener of listeners) listener(change);
        },
        onOpen() {
          setConnected(true);
          void refresh(...new Set(Object.values(STALE).flat()), 'settings', 'modes');
          void queryClient.refetchQueries({
            type: 'active',
            predicate: ({ state }) => state.status === 'error' && state.fetchStatus === 'idle',
          });
        },
        onClose() {
          setConnected(false);
          checkSession();
          // The stream also ends for someone who is taken off its workspace.
          void refresh('workspaces');
        },
      }),
    [],
  );
  useEffect(() => {
    const onFocus = () => void refresh(...FROM_FILES, 'projects');
    window.addEventListener('focus', onFocus);
    return () => window.removeEventListener('focus', onFocus);
  }, []);
  return connected;
}
