import { lastSeq, type LogState } from '@/api/log-state';
import type { Call, Event, EventOf } from '@/api/types';

export interface CallRow {
  kind: 'call';
  key: string;
  call: Call;
  result?: EventOf<'result'>;
  /** No result has come, and one still may. A call with neither was stopped. */
  running: boolean;
  /** Its run waits for a person. */
  held?: boolean;
  /** The end of what a running command has printed. */
  output?: string;
  subAgents?: EventOf<'handed'>['subAgents'];
}

export interface AskedRow {
  kind: 'asked';
  key: string;
  request: EventOf<'asked'>['request'];
  decision?: EventOf<'decided'>['decision'];
  /** No decision has come, and the run has neither ended nor gone on without one. */
  waiting: boolean;
}

export interface EndRow {
  kind: 'end';
  key: string;
  event: EventOf<'ended'>;
  /** Of the run's last reply, if that is loaded. */
  model?: string;
  /** What became of the run's changes to files, if it made any. */
  changes?: 'made' | 'undone';
  undone: boolean;
}

/** One line or block of the transcript. Its key stays the same as the log grows at either end. */
export type Row =
  | CallRow
  | AskedRow
  | EndRow
  | { kind: 'message'; key: string; event: EventOf<'message'> }
  | { kind: 'text' | 'reasoning' | 'compacted' | 'recalled'; key: string; text: string }
  | { kind: 'retrying'; key: string; event: EventOf<'retrying'> }
  | { kind: 'resumed' | 'reloaded' | 'length' | 'refused' | 'working' | 'thinking'; key: string };

export interface Transcript {
  rows: Row[];
  /** Messages that the agent has not been given yet. */
  queued: EventOf<'queued'>[];
  activeRunId?: string;
  /** The run waits for a person. */
  waiting: boolean;
  /** The last thing that its run did was to meet a budget. */
  held: boolean;
}

/** The events that no later one rewound, oldest first. */
export function standing(events: readonly Event[]): Event[] {
  let hiddenFrom = Infinity;
  return events
    .toReversed()
    .filter((event) => {
      const stands = event.seq < hiddenFrom;
      if (event.type === 'rewound') hiddenFrom = Math.min(hiddenFrom, event.to);
      return stands;
    })
    .reverse();
}

/** The nth part of its type in the reply at `seq`. A draft takes the keys of the reply to come. */
const partKey = (seq: number, type: string, nth: number) => `${seq}.${type}.${nth}`;

function replyRows({ seq, parts, finish }: EventOf<'reply'>): Row[] {
  const counts = { text: 0, reasoning: 0, call: 0 };
  const rows = parts.flatMap((part): Row[] => {
    if (part.type !== 'call' && !part.text.trim()) return [];
    const key = partKey(seq, part.type, counts[part.type]++);
    if (part.type === 'call') return [{ kind: 'call', key, call: part, running: true }];
    return [{ kind: part.type, key, text: part.text }];
  });
  if (finish === 'length' || finish === 'refused') rows.push({ kind: finish, key: `${seq}` });
  return rows;
}

/** The run that is going. An undo writes to the log too, in the name of a run that is over. */
export function activeRun(events: readonly Event[]): string | undefined {
  const id = events.at(-1)?.runId;
  const over = events.some(
    ({ type, runId }) => runId === id && (type === 'ended' || type === 'undone'),
  );
  return over ? undefined : id;
}

/** Turns a log, or any newest part of one, into what is drawn. */
export function fold(events: readonly Event[]): Transcript {
  const rows: Row[] = [];
  const queued = new Map<number, EventOf<'queued'>>();
  const asked = new Map<string, AskedRow>();
  let calls: CallRow[] = [];
  let questions: AskedRow[] = [];
  let startedRunId: string | undefined;
  let model: string | undefined;
  // A chat's first prompt is no reload, nor is the one that a summary brings.
  let promptDue = events[0]?.seq === 1;

  // Rewinding the chat leaves files alone, so an undo counts even where it was rewound.
  const changing = new Set<string>();
  const isUndone = new Map<string, boolean>();
  for (const event of events) {
    if (event.type === 'result' && event.changed) changing.add(event.runId);
    if (event.type === 'undone') isUndone.set(event.run, !event.redo);
  }

  function settleCalls() {
    for (const row of calls) row.running = false;
    for (const row of questions) row.waiting = false;
    questions = [];
  }

  for (const event of standing(events)) {
    const key = `${event.seq}`;
    switch (event.type) {
      case 'message':
        rows.push({ kind: 'message', key, event });
        break;
      case 'queued':
        queued.set(event.seq, event);
        break;
      case 'started':
        if (event.runId === startedRunId) rows.push({ kind: 'resumed', key });
        startedRunId = event.runId;
        break;
      case 'reply': {
        settleCalls();
        const added = replyRows(event);
        rows.push(...added);
        calls = added.filter((row) => row.kind === 'call');
        model = event.model;
        promptDue = false;
        break;
      }
      case 'result': {
        const row = calls.find(({ call }) => call.id === event.callId);
        if (row) Object.assign(row, { result: event, running: false });
        break;
      }
      case 'handed': {
        const row = calls.find(({ call }) => call.id === event.callId);
        if (row) row.subAgents = event.subAgents;
        break;
      }
      case 'asked': {
        // A run that is resumed may ask again what it has asked already.
        if (asked.has(event.approval)) break;
        const row: AskedRow = { kind: 'asked', key, request: event.request, waiting: true };
        asked.set(event.approval, row);
        questions.push(row);
        // The event names no call. Changes and commands take turns, so it is the first with no result.
        const next = calls.filter(({ result }) => !result)[1];
        rows.splice(next ? rows.lastIndexOf(next) : rows.length, 0, row);
        break;
      }
      case 'decided': {
        const row = asked.get(event.approval);
        if (row) Object.assign(row, { decision: event.decision, waiting: false });
        break;
      }
      case 'retrying':
        rows.push({ kind: 'retrying', key, event });
        break;
      case 'compacted':
        rows.push({ kind: 'compacted', key, text: event.summary });
        promptDue = true;
        break;
      case 'ended': {
        settleCalls();
        const undone = !!isUndone.get(event.runId);
        const changes = changing.has(event.runId) ? (undone ? 'undone' : 'made') : undefined;
        rows.push({ kind: 'end', key, event, model, changes, undone });
        model = undefined;
        break;
      }
      case 'rewound':
        settleCalls();
        break;
      case 'prompt':
        if (!promptDue) rows.push({ kind: 'reloaded', key });
        promptDue = false;
        break;
      case 'note':
        if (event.topic === 'recalled') rows.push({ kind: 'recalled', key, text: event.text });
        break;
      case 'held':
      case 'undone':
        break;
    }
  }

  // A message that was delivered and then rewound must not come back as waiting.
  for (const event of events) {
    if (event.type === 'message' && event.queued != null) queued.delete(event.queued);
  }

  const waiting = questions.some((row) => row.waiting);
  if (waiting) for (const row of calls) row.held = row.running;

  const held =
    events.findLast(({ type }) => type !== 'queued' && type !== 'started')?.type === 'held';

  return { rows, queued: [...queued.values()], activeRunId: activeRun(events), waiting, held };
}

/** The progress through a playbook that a row marked, if it did. */
export function checklistOf(row: Row): string | undefined {
  const marks = row.kind === 'call' && row.call.name === 'mark_stages' && !row.result?.isError;
  return marks ? row.result?.text : undefined;
}

/** The rows with the work in progress. It keeps its key, and so its place, once it is stored. */
export function withDraft({ rows, activeRunId, held }: Transcript, log: LogState): Row[] {
  if (!activeRunId) return rows;
  const { draft } = log;
  if (held && !draft.text && !draft.reasoning) return rows;

  const calls = rows.filter((row): row is CallRow => row.kind === 'call' && row.running);
  if (calls.length > 0) {
    const command = calls.find(({ call }) => call.name === 'bash');
    return command
      ? rows.with(rows.lastIndexOf(command), { ...command, output: draft.output })
      : rows;
  }

  const live = [...rows];
  for (const kind of ['reasoning', 'text'] as const) {
    if (draft[kind].trim())
      live.push({ kind, key: partKey(lastSeq(log) + 1, kind, 0), text: draft[kind] });
  }
  // A list follows its end when the last key changes, so this one changes with every added row.
  const key = `status.${live.at(-1)?.key}`;
  return [...live, { kind: draft.reasoning && !draft.text ? 'thinking' : 'working', key }];
}
