/** Enough to leave no gap, and little to pay for if the answer is cut short. */
const FETCHED_AHEAD = 2;

interface Line {
  text: string;
  audio?: Promise<AudioBuffer | Error>;
}

interface Wiring {
  fetch: (text: string, signal: AbortSignal) => Promise<ArrayBuffer>;
  /** The sentence that is heard, or nothing once all have been. */
  onSaying: (text?: string) => void;
  onError: (error: Error) => void;
}

/** Speaks sentences in their order. */
export class Speaker {
  private readonly context = new AudioContext();
  private lines: Line[] = [];
  private turn = new AbortController();

  constructor(private readonly wiring: Wiring) {}

  get isBusy() {
    return this.lines.length > 0;
  }

  say(texts: string[]) {
    const wasBusy = this.isBusy;
    this.lines.push(...texts.map((text) => ({ text })));
    this.fetchAhead();
    if (!wasBusy && texts.length > 0) void this.playAll(this.turn.signal);
  }

  /** Falls silent where it is, or goes on from there. */
  hold(isHeld: boolean) {
    if (this.context.state === 'closed') return;
    void (isHeld ? this.context.suspend() : this.context.resume());
  }

  /** Drops all that has not been said. */
  hush() {
    this.turn.abort();
    [this.lines, this.turn] = [[], new AbortController()];
    this.wiring.onSaying();
  }

  close() {
    this.hush();
    void this.context.close();
  }

  private fetchAhead() {
    for (const line of this.lines.slice(0, FETCHED_AHEAD + 1)) {
      line.audio ??= this.wiring
        .fetch(line.text, this.turn.signal)
        .then((bytes) => this.context.decodeAudioData(bytes))
        .catch((error: unknown) => error as Error);
    }
  }

  private async playAll(signal: AbortSignal) {
    for (let line = this.lines[0]; line; line = this.lines[0]) {
      const audio = await line.audio;
      if (signal.aborted) return;
      if (audio instanceof Error) {
        this.wiring.onError(audio);
        return;
      }
      this.wiring.onSaying(line.text);
      if (!(await this.play(audio, signal))) return;
      this.lines.shift();
      this.fetchAhead();
    }
    this.wiring.onSaying();
  }

  /** False if it was cut short. */
  private play(buffer: AudioBuffer | undefined, signal: AbortSignal) {
    const source = new AudioBufferSourceNode(this.context, { buffer });
    const stop = () => source.stop();
    signal.addEventListener('abort', stop);
    source.connect(this.context.destination);
    source.start();
    return new Promise<boolean>((resolve) => {
      source.onended = () => {
        signal.removeEventListener('abort', stop);
        resolve(!signal.aborted);
      };
    });
  }
}
