import { lastSeq, type LogState } from '@/api/log-state';
import { Sentences } from './sentences';

/** Follows a chat's log, and gives each sentence of its answers once, as early as it can. */
export class Reader {
  private seq: number;
  private answer = new Sentences();
  private silenced?: string;

  /** What has been written so far is not read. */
  constructor(log: LogState) {
    this.seq = lastSeq(log);
    this.answer.next(log.draft.text);
  }

  /** Nothing more of this run is given. */
  silence(runId: string) {
    this.silenced = runId;
  }

  next(log: LogState): string[] {
    const news: string[] = [];
    const give = (runId: string | undefined, sentences: string[]) => {
      if (runId !== this.silenced) news.push(...sentences);
    };
    for (const event of log.events.filter(({ seq }) => seq > this.seq)) {
      if (event.type === 'reply' && event.finish !== 'stopped') {
        const texts = event.parts.map((part) => (part.type === 'text' ? part.text : ''));
        give(event.runId, this.answer.last(texts.join('')));
      }
      if (['reply', 'retrying', 'started', 'ended'].includes(event.type)) {
        this.answer = new Sentences();
      }
    }
    this.seq = lastSeq(log);
    give(log.events.at(-1)?.runId, this.answer.next(log.draft.text));
    return news;
  }
}
