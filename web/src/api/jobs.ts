import { queryOptions } from '@tanstack/react-query';
import { api, body, refresh } from './client';
import { listen, socketProtocols, socketUrl } from './socket';
import type { Schemas } from './types';

export type Job = Schemas['Job'];
export type JobFrame = Schemas['JobFrame'];

/** Nothing tells the server when a program starts to listen, so it is asked. */
const PORTS_EVERY_MS = 2000;
const RECONNECT_MS = 1000;
/** The longest frame that the server takes. */
const FRAME_BYTES = 64 * 1024;

const of = (folder: string) => ({ params: { path: { folder } } });
const at = (folder: string, id: number) => ({ params: { path: { folder, id } } });

export const jobsQuery = (folder: string) =>
  queryOptions({
    queryKey: ['jobs', folder, 'jobs'],
    queryFn: () => body(api.GET('/folders/{folder}/jobs', of(folder))),
    refetchInterval: PORTS_EVERY_MS,
  });

export async function startJob(folder: string, command: string) {
  const job = await body(api.POST('/folders/{folder}/jobs', { ...of(folder), body: { command } }));
  await refresh('jobs');
  return job;
}

export async function stopJob(folder: string, id: number) {
  await api.POST('/folders/{folder}/jobs/{id}/stop', at(folder, id));
  await refresh('jobs');
}

/** Each connection starts again from what the server has kept, and says so by `onOpen`. */
export function followJob(
  folder: string,
  id: number,
  listener: { onOpen: () => void; onFrames: (frames: JobFrame[]) => void },
) {
  return listen({ path: () => `/folders/${folder}/jobs/${id}/events`, batchMs: 16, ...listener });
}

export const terminalsQuery = (folder: string) =>
  queryOptions({
    queryKey: ['jobs', folder, 'terminals'],
    queryFn: async () => (await body(api.GET('/folders/{folder}/terminals', of(folder)))).items,
    // A panel that opens must know whether there is a shell now.
    gcTime: 0,
  });

export async function openTerminal(folder: string) {
  const opened = await body(api.POST('/folders/{folder}/terminals', { ...of(folder), body: {} }));
  await refresh('jobs');
  return opened;
}

export async function closeTerminal(folder: string, id: number) {
  await api.DELETE('/folders/{folder}/terminals/{id}', at(folder, id));
  await refresh('jobs');
}

interface Viewer {
  /** A replay takes the place of all that is shown. No more comes until `drawn` is called. */
  onOutput: (bytes: Uint8Array, isReplay: boolean, drawn: () => void) => void;
  onConnected: (connected: boolean) => void;
}

/** Connects to a terminal, and reconnects until `detach`. What is sent in between is dropped. */
export function attachTerminal(folder: string, id: number, viewer: Viewer) {
  let socket: WebSocket;
  let retryTimer: number | undefined;

  function send(data: string | Uint8Array, to = socket) {
    if (to.readyState === WebSocket.OPEN) to.send(data);
  }

  function connect() {
    const own = new WebSocket(socketUrl(`/folders/${folder}/terminals/${id}`), socketProtocols());
    let isReplay = false;
    socket = own;
    own.binaryType = 'arraybuffer';
    own.onopen = () => viewer.onConnected(true);
    own.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      if (typeof data !== 'string') {
        const drawn = JSON.stringify({ type: 'drawn', bytes: data.byteLength });
        viewer.onOutput(new Uint8Array(data), isReplay, () => send(drawn, own));
      }
      // The only text frame is the one that announces a replay.
      isReplay = typeof data === 'string';
    };
    own.onclose = () => {
      viewer.onConnected(false);
      retryTimer = window.setTimeout(connect, RECONNECT_MS);
    };
  }

  connect();
  return {
    press(keys: Uint8Array) {
      for (let start = 0; start < keys.length; start += FRAME_BYTES) {
        send(keys.subarray(start, start + FRAME_BYTES));
      }
    },
    answer: (text: string) => send(JSON.stringify({ type: 'answer', text })),
    resize: (columns: number, rows: number) =>
      send(JSON.stringify({ type: 'resize', columns, rows })),
    detach() {
      clearTimeout(retryTimer);
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
    },
  };
}
