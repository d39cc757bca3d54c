import type { Event } from '@/api/types';
import { standing } from './fold';

export interface ChangingRun {
  id: string;
  /** The first line of the message that it answers, if that is loaded. */
  title?: string;
  at: string;
  undone: boolean;
  /** It is no longer part of the conversation, though its changes may still be in the files. */
  rewound: boolean;
}

/** The runs in a log that changed files, newest first. */
export function changingRuns(events: readonly Event[]): ChangingRun[] {
  const shown = new Set(standing(events));
  const runs = new Map<string, ChangingRun>();
  let title: string | undefined;
  for (const event of events) {
    if (event.type === 'message') {
      title = /\S.*/.exec(event.text)?.[0] ?? event.attachments[0]?.name;
    } else if (event.type === 'result' && event.changed && !runs.has(event.runId)) {
      const { runId: id, at } = event;
      runs.set(id, { id, title, at, undone: false, rewound: !shown.has(event) });
    } else if (event.type === 'undone') {
      const run = runs.get(event.run);
      if (run) run.undone = !event.redo;
    }
  }
  return [...runs.values()].reverse();
}

/** Where in the log a run's changes, or what clashes with them, may last have changed. */
export function lastChange(events: readonly Event[]): number | undefined {
  return events.findLast((event) =>
    event.type === 'result' ? event.changed : event.type === 'undone' || event.type === 'ended',
  )?.seq;
}
