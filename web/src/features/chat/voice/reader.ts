import { lastSeq, type LogState } from '@/api/log-state';
import { finishedSentences, sentences } from './sentences';

/** Follows a chat's log, and gives each sentence of its answers once, as early as it can. */
export class Reader {
  private seq: number;
  /** How many sentences of the answer in progress have been given. */
  private given: number;
  private silenced?: string;

  /** What has been written so far is not read. */
  constructor(log: LogState) {
    this.seq = lastSeq(log);
    this.given = finishedSentences(log.draft.text).length;
  }

  /** Nothing more of this run is given. */
  silence(runId: string) {
    this.silenced = runId;
  }

  next(log: LogState): string[] {
    const news: string[] = [];
    const give = (runId: string | undefined, all: string[]) => {
      if (runId !== this.silenced) news.push(...all.slice(this.given));
      this.given = Math.max(this.given, all.length);
    };
    for (const event of log.events.filter(({ seq }) => seq > this.seq)) {
      if (event.type === 'reply' && event.finish !== 'stopped') {
        const texts = event.parts.map((part) => (part.type === 'text' ? part.text : ''));
        give(event.runId, sentences(texts.join('')));
      }
      if (['reply', 'retrying', 'started', 'ended'].includes(event.type)) this.given = 0;
    }
    this.seq = lastSeq(log);
    give(log.events.at(-1)?.runId, finishedSentences(log.draft.text));
    return news;
  }
}
