import { sendMessage, stopRun } from '@/api/chats';
import type { LogState } from '@/api/log-state';
import { speak, transcribe } from '@/api/media';
import { listen } from './microphone';
import { Reader } from './reader';
import { Speaker } from './speaker';
import { loudness, Utterances } from './utterances';
import { wav } from './wav';

export interface CallState {
  microphone: 'opening' | 'on' | 'muted' | 'failed';
  /** The person is speaking. */
  hearing?: boolean;
  /** How many recordings have yet to become messages. */
  pending: number;
  heard?: string;
  saying?: string;
  problem?: string;
}

export const OPENING: CallState = { microphone: 'opening', pending: 0 };

interface Wiring {
  onChange: (state: CallState) => void;
  onLevel: (level: number) => void;
}

/** A spoken conversation in a chat: who has the word, and what happens when they stop. */
export class Call {
  private state = OPENING;
  /** The run that is going. */
  private runId?: string;
  private readonly reader: Reader;
  private readonly speaker: Speaker;
  private readonly life = new AbortController();
  private listening = new AbortController();
  private utterances?: Utterances;
  /** Recordings are sent in the order in which they were spoken. */
  private sending = Promise.resolve();

  constructor(
    private readonly chatId: string,
    private log: LogState,
    private readonly wiring: Wiring,
  ) {
    this.reader = new Reader(log);
    this.speaker = new Speaker({
      fetch: (text, signal) => speak(chatId, text, signal),
      onSaying: (saying) => this.set({ saying }),
      onError: ({ message }) => {
        this.silence();
        this.set({ problem: `The answer could not be spoken. ${message}` });
      },
    });
  }

  follow(log: LogState, runId?: string) {
    [this.log, this.runId] = [log, runId];
    this.speaker.say(this.reader.next(log));
  }

  unmute() {
    this.listening.abort();
    this.listening = new AbortController();
    this.set({ microphone: 'opening', problem: undefined });
    const onFrame = (frame: Float32Array, rate: number) => this.take(frame, rate);
    const onProblem = (problem: string) => {
      this.mute();
      this.set({ microphone: 'failed', problem });
    };
    void listen({ onFrame, onProblem }, this.listening.signal);
  }

  /** Lets go of the microphone. What was being said is dropped. */
  mute() {
    this.listening.abort();
    this.utterances = undefined;
    this.wiring.onLevel(0);
    this.set({ microphone: 'muted', hearing: false });
  }

  /** Stops the voice, and the run behind it. */
  async interrupt() {
    this.silence();
    if (this.runId) await stopRun(this.runId);
  }

  end() {
    this.life.abort();
    this.listening.abort();
    this.speaker.close();
  }

  private silence() {
    if (this.runId) this.reader.silence(this.runId);
    this.speaker.hush();
  }

  private take(frame: Float32Array, rate: number) {
    const utterances = (this.utterances ??= new Utterances(rate));
    if (this.state.microphone !== 'on') this.set({ microphone: 'on' });
    this.wiring.onLevel(loudness(frame));
    utterances.wary = !!this.state.saying;
    const news = utterances.push(frame);
    if (news === 'began') this.set({ hearing: true });
    else if (news) {
      this.set({ hearing: false, pending: this.state.pending + 1 });
      this.sending = this.sending.then(() => this.send(wav(news, rate)));
    }
  }

  /** Only words interrupt: after a cough the answer goes on. An agent at silent work is not stopped. */
  private async send(recording: File) {
    try {
      const text = await transcribe(this.chatId, recording, this.life.signal);
      // Whisper names other sounds in brackets.
      if (!/[\p{L}\p{N}]/u.test(text.replace(/\[.*?\]|\(.*?\)/g, ''))) return;
      this.set({ heard: text, problem: undefined });
      if (this.speaker.isBusy || this.log.draft.text) await this.interrupt();
      await sendMessage(this.chatId, { text });
    } catch (error) {
      this.set({ problem: `What you said was not sent. ${(error as Error).message}` });
    } finally {
      this.set({ pending: this.state.pending - 1 });
    }
  }

  private set(change: Partial<CallState>) {
    if (this.life.signal.aborted) return;
    this.state = { ...this.state, ...change };
    this.speaker.hold(!!this.state.hearing || this.state.pending > 0);
    this.wiring.onChange(this.state);
  }
}
