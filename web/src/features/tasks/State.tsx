import { clsx } from 'clsx';
import {
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleSlash,
  CircleX,
  Hand,
  Hourglass,
  LoaderCircle,
  type LucideIcon,
  SkipForward,
} from 'lucide-react';
import type { Placement, TaskCard } from '@/api/tasks';

export interface Standing {
  icon: LucideIcon;
  words: string;
  /** The classes of its icon. */
  look: string;
}

const working = (words: string): Standing => ({
  icon: LoaderCircle,
  words,
  look: 'animate-spin text-accent',
});
const waiting = (words: string): Standing => ({ icon: Hand, words, look: 'text-warn' });
const quiet = (icon: LucideIcon, words: string): Standing => ({ icon, words, look: 'text-muted' });
const DONE: Standing = { icon: CircleCheck, words: 'Done', look: 'text-good' };
const FAILED: Standing = { icon: CircleAlert, words: 'Failed', look: 'text-bad' };

export const OF_PLACEMENT: Record<Placement['status'], Standing> = {
  pending: quiet(CircleDashed, 'Not started'),
  running: working('Working'),
  waiting: waiting('Waiting'),
  retrying: working('Trying again'),
  failed: FAILED,
  done: DONE,
  skipped: quiet(SkipForward, 'Skipped'),
};

export function standingOf({ status, waitsFor, hold, atWork }: TaskCard): Standing {
  if (status === 'done') return DONE;
  if (status === 'rejected') return quiet(CircleX, 'Rejected');
  if (status === 'failed') return quiet(CircleSlash, 'Given up');
  if (!waitsFor) return working(atWork.join(', ') || 'Working');
  return {
    review: waiting('Needs a review'),
    retry: { ...FAILED, words: 'Needs help' },
    run: waiting(hold ? 'Waits for a budget' : 'Waits for an approval'),
    turn: quiet(Hourglass, 'Waits for its turn'),
  }[waitsFor];
}

export function State({ icon: Icon, words, look }: Standing) {
  return (
    <span className="flex min-w-0 items-center gap-1.5">
      <Icon className={clsx('size-3.5!', look)} />
      <span className="truncate">{words}</span>
    </span>
  );
}
