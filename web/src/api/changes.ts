import { useEffect, useState } from 'react';
import { queryClient, refresh } from './client';
import { checkSession } from './session';
import { listen } from './socket';
import type { Change } from './types';

/** Keeps what is on screen up to date with the server. Returns false while that is out of reach. */
export function useChanges(): boolean {
  const [connected, setConnected] = useState(true);
  useEffect(
    () =>
      listen<Change>({
        path: () => '/events',
        batchMs: 100,
        // A chat's change also moves its project's count and activity, so both kinds touch both.
        onFrames: () => void refresh('chats', 'projects', 'trash'),
        onOpen() {
          setConnected(true);
          void refresh('chats', 'projects', 'trash', 'agents', 'settings');
          void queryClient.refetchQueries({
            type: 'active',
            predicate: ({ state }) => state.status === 'error' && state.fetchStatus === 'idle',
          });
        },
        onClose() {
          setConnected(false);
          checkSession();
        },
      }),
    [],
  );
  return connected;
}
