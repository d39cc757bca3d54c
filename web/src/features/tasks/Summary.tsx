import { clsx } from 'clsx';
import { isOpen, type Task } from '@/api/tasks';
import { Clamped } from '@/shared/Clamped';
import { costOf } from '@/shared/TaskWork';
import { Ago } from '@/ui/Ago';
import { Folded } from '@/ui/Folded';
import { Scroller } from '@/ui/Scroller';
import { standingOf, State } from './State';

/** How far a task has come, what it has cost, and what was asked. */
export function Summary({ task }: { task: Task }) {
  const cost = costOf(task.cost);
  const starter = {
    person: `by ${task.actsFor}`,
    schedule: `by a schedule of ${task.actsFor}`,
    webhook: `by a webhook of ${task.actsFor}`,
  }[task.source];
  return (
    <div className="space-y-4">
      <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-1">
        <p role="status" className="min-w-0 font-medium">
          <State {...standingOf(task)} />
        </p>
        <p className="text-xs text-muted">
          Started <Ago time={task.createdAt} /> {starter}
          {cost && ` · ${cost}`}
        </p>
      </div>
      <Progress task={task} />
      <section aria-label="Request" className="space-y-1 rounded-xl bg-tint px-4 py-3">
        <h2 className="text-xs font-medium text-muted">Request</h2>
        <Clamped className="max-h-32">
          <p className="text-base wrap-anywhere whitespace-pre-wrap">{task.text}</p>
        </Clamped>
        {task.outside && (
          <Folded title="What the webhook sent">
            <Scroller label="What the webhook sent" className="max-h-80">
              <pre className="text-xs wrap-anywhere whitespace-pre-wrap">{task.outside}</pre>
            </Scroller>
          </Folded>
        )}
      </section>
    </div>
  );
}

function Progress({ task }: { task: Task }) {
  const at =
    task.status === 'done'
      ? task.steps.length
      : task.steps.findIndex(({ name }) => name === task.step);
  const here = !isOpen(task)
    ? 'border-muted'
    : task.waitsFor === 'retry'
      ? 'border-bad'
      : task.status === 'waiting'
        ? 'border-warn'
        : 'border-accent/40';
  return (
    <ol aria-label="Steps" className="flex flex-wrap gap-1.5 text-xs">
      {task.steps.map(({ name }, place) => (
        <li
          key={name}
          title={name}
          aria-current={place === at ? 'step' : undefined}
          className={clsx(
            'min-w-16 flex-1 truncate border-t-3 pt-1.5',
            place === at ? [here, 'font-medium'] : 'text-muted',
            place < at && 'border-accent',
          )}
        >
          {name}
        </li>
      ))}
    </ol>
  );
}
