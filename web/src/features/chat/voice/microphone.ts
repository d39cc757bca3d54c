import tapUrl from './tap.worklet?worker&url';

const INSECURE =
  'The browser gives the microphone only to a secure page. Open Workstead over HTTPS, or at localhost.';
const REFUSALS: Partial<Record<string, string>> = {
  NotAllowedError:
    'The microphone was refused. Allow it for this site in the browser’s settings, and try again.',
  NotFoundError: 'No microphone was found. Connect one, and try again.',
  NotReadableError: 'The microphone could not be opened. Another program may be using it.',
};
const LOST = 'The microphone was disconnected, or its permission was taken away.';

interface Listener {
  onFrame: (frame: Float32Array, rate: number) => void;
  onProblem: (problem: string) => void;
}

/** Listens until `signal` aborts, which also lets go of the device. */
export async function listen({ onFrame, onProblem }: Listener, signal: AbortSignal) {
  if (!isSecureContext) {
    onProblem(INSECURE);
    return;
  }
  try {
    const stream = await navigator.mediaDevices.getUserMedia({
      audio: { channelCount: 1, echoCancellation: true, noiseSuppression: true },
    });
    const context = new AudioContext();
    const release = () => {
      for (const track of stream.getTracks()) track.stop();
      void context.close();
    };
    // The browser's question may have been open for long.
    if (signal.aborted) {
      release();
      return;
    }
    signal.addEventListener('abort', release);
    for (const track of stream.getTracks()) track.onended = () => onProblem(LOST);

    await context.audioWorklet.addModule(tapUrl);
    const tap = new AudioWorkletNode(context, 'tap');
    tap.port.onmessage = ({ data }: MessageEvent<Float32Array>) => {
      if (!signal.aborted) onFrame(data, context.sampleRate);
    };
    // It gives no sound, but some browsers run only what leads to the speakers.
    context.createMediaStreamSource(stream).connect(tap).connect(context.destination);
    await context.resume();
  } catch (error) {
    const { name, message } = error as Error;
    if (!signal.aborted) onProblem(REFUSALS[name] ?? `The microphone failed: ${message}`);
  }
}
