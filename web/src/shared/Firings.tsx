import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { clsx } from 'clsx';
import {
  Check,
  CircleAlert,
  CircleMinus,
  CirclePause,
  ListTodo,
  LoaderCircle,
  type LucideIcon,
  Moon,
  SkipForward,
} from 'lucide-react';
import { useState } from 'react';
import {
  type Firing,
  firingsQuery,
  isGoing,
  type Schedule,
  type ScheduleKey,
} from '@/api/schedules';
import { Badge } from '@/ui/Badge';
import { Button } from '@/ui/Button';
import { Loaded } from '@/ui/States';
import { toChat, toTask } from './links';
import { formatTime } from './timing';

const AT_FIRST = 8;
/** The server counts missed times no further. */
const MOST_COUNTED = 1000;

const STATUSES: Record<Firing['status'], [LucideIcon, string, string]> = {
  running: [LoaderCircle, 'Running', 'animate-spin text-accent'],
  waiting: [CirclePause, 'Waiting for a person', 'text-warn'],
  started: [ListTodo, 'Started a task', 'text-muted'],
  done: [Check, 'Done', 'text-good'],
  quiet: [Moon, 'Nothing to report', 'text-muted'],
  failed: [CircleAlert, 'Failed', 'text-bad'],
  stopped: [CircleMinus, 'Stopped', 'text-muted'],
  skipped: [SkipForward, 'Skipped', 'text-warn'],
};

/** Quiet ones in a row become one, which leads to the latest of their chats. */
function condensed(firings: Firing[]): Firing[] {
  const isPlain = ({ status, late, dueAt }: Firing) => status === 'quiet' && !late && !!dueAt;
  const rows: Firing[] = [];
  for (const firing of firings) {
    const later = rows.at(-1);
    if (later && isPlain(later) && isPlain(firing)) {
      rows[rows.length - 1] = { ...later, dueAt: firing.dueAt, times: later.times + 1 };
    } else rows.push(firing);
  }
  return rows;
}

/** A schedule's history, the newest first. */
export function Firings(schedule: ScheduleKey) {
  const query = useQuery({ ...firingsQuery(schedule), select: condensed });
  const [all, setAll] = useState(false);
  return (
    <Loaded query={query}>
      {(firings) =>
        firings.length === 0 ? (
          <p className="text-muted">It has not fired yet.</p>
        ) : (
          <div>
            <ul aria-label="History" className="-mx-2">
              {firings.slice(0, all ? undefined : AT_FIRST).map((firing) => (
                <li key={firing.number}>
                  <Row firing={firing} />
                </li>
              ))}
            </ul>
            {!all && firings.length > AT_FIRST && (
              <Button look="quiet" className="-ml-3" onClick={() => setAll(true)}>
                Show more
              </Button>
            )}
          </div>
        )
      }
    </Loaded>
  );
}

function Row({ firing }: { firing: Firing }) {
  const { status, dueAt, at, late, times, detail, chatId, taskId } = firing;
  const [Icon, label, tone] = STATUSES[status];
  const link = taskId ? toTask(taskId) : chatId && toChat(chatId);
  const box = 'flex gap-2.5 rounded-lg px-2 py-1.5';
  const content = (
    <>
      <Icon className={clsx('mt-0.5', tone)} />
      <div className="min-w-0 grow">
        <div className="flex flex-wrap items-center gap-x-2">
          <span className="font-medium">
            {label}
            {times > 1 &&
              `, ${times.toLocaleString('en')}${times >= MOST_COUNTED ? '+' : ''} times`}
          </span>
          {late && <Badge>Late</Badge>}
          {!dueAt && <Badge>By hand</Badge>}
          <time dateTime={dueAt ?? at} className="ml-auto text-xs text-muted tabular-nums">
            {times > 1 && 'From '}
            {formatTime(dueAt ?? at)}
          </time>
        </div>
        {late && (
          <p className="text-xs text-muted">
            {late} It fired on {formatTime(at)}.
          </p>
        )}
        {detail && <p className="line-clamp-2 wrap-anywhere text-muted">{detail}</p>}
      </div>
    </>
  );
  return link ? (
    <Link {...link} className={clsx(box, 'hover:bg-tint')}>
      {content}
    </Link>
  ) : (
    <div className={box}>{content}</div>
  );
}

/** How a schedule stands, in a line: when it fires next or why not, and how it last went. */
export function ScheduleState({ schedule }: { schedule: Schedule }) {
  const { isOn, nextAt, held, last, runsAs } = schedule;
  const [Icon, label, tone] = last ? STATUSES[last.status] : [];
  return (
    <span className="flex flex-wrap items-center gap-x-3 text-xs text-muted">
      {isOn && nextAt && held && <span className="text-warn">Held. {held}</span>}
      {isOn && nextAt && !held && <span>Next: {formatTime(nextAt)}</span>}
      {isOn && !nextAt && <span>No time is left</span>}
      {Icon && (
        <span className="flex items-center gap-1">
          {!isGoing(schedule) && 'Last: '}
          <Icon className={clsx('size-3.5', tone)} />
          {label}
        </span>
      )}
      {runsAs && <span>Runs as {runsAs}</span>}
    </span>
  );
}
