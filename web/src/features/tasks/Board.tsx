import { useInfiniteQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { clsx } from 'clsx';
import { Archive, Bot, type LucideIcon, Plus, UserCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Process } from '@/api/process';
import { isOpen, type TaskCard, tasksQuery } from '@/api/tasks';
import type { Project } from '@/api/types';
import { formatCost } from '@/lib/format';
import { toTask } from '@/shared/links';
import { Ago } from '@/ui/Ago';
import { Button } from '@/ui/Button';
import { Scroller } from '@/ui/Scroller';
import { Loaded, ShowMore } from '@/ui/States';
import { NewTask } from './NewTask';
import { Starts } from './Starts';
import { standingOf, State } from './State';

/** A column for each step, and one for the tasks that have ended. Where they do not fit side by side, they stack. */
export function Board({ project, process }: { project: Project; process: Process }) {
  const { steps, starts } = process;
  const open = useInfiniteQuery(tasksQuery(project.id, true));
  const ended = useInfiniteQuery(tasksQuery(project.id, false));
  const [isStarting, setStarting] = useState(false);
  const tasks = open.data ?? [];
  const on = (step: string) => tasks.filter((task) => task.step === step).toSorted(byUrgency);
  const former = new Set(
    tasks.map(({ step }) => step).filter((step) => !steps.some(({ name }) => name === step)),
  );
  // The two lists arrive one after the other, and a task that has just ended is in one column only.
  const over = ended.data?.filter(({ id }) => !tasks.some((task) => task.id === id));

  return (
    <div className="@container flex min-h-0 grow flex-col">
      <div className="flex shrink-0 items-center gap-2 px-3 pt-3 pl-4">
        <p role="status" className="grow truncate text-muted">
          {open.data && summary(tasks)}
        </p>
        <ShowMore query={open} />
        <Button changes icon={Plus} onClick={() => setStarting(true)}>
          New task
        </Button>
      </div>
      {starts.length > 0 && <Starts project={project.id} starts={starts} />}
      <Loaded query={open}>
        {() => (
          <Scroller
            label="Board"
            className="relative flex min-h-0 grow flex-col gap-2 p-3 @xl:flex-row"
          >
            {steps.map(({ name, review, parallel, placements }) => (
              <Column
                key={name}
                icon={review ? UserCheck : Bot}
                name={name}
                detail={
                  review
                    ? review.reviewers.join(', ')
                    : placements
                        .map(({ agentName }) => agentName)
                        .join(parallel ? ' and ' : ', then ')
                }
                tasks={on(name)}
              />
            ))}
            {[...former].map((name) => (
              <Column
                key={name}
                icon={Bot}
                name={name}
                detail="No longer in the process"
                tasks={on(name)}
              />
            ))}
            <Column
              icon={Archive}
              name="Ended"
              detail="The newest first"
              tasks={over ?? []}
              hasMore={ended.hasNextPage}
            >
              <Loaded query={ended}>{() => <ShowMore query={ended} />}</Loaded>
            </Column>
          </Scroller>
        )}
      </Loaded>
      {isStarting && <NewTask project={project} onClose={() => setStarting(false)} />}
    </div>
  );
}

const needsPerson = ({ status }: TaskCard) => status === 'waiting';

/** What needs a person comes first, and then what has been there longest. */
const byUrgency = (one: TaskCard, other: TaskCard) =>
  Number(needsPerson(other)) - Number(needsPerson(one)) ||
  Date.parse(one.createdAt) - Date.parse(other.createdAt);

function summary(tasks: TaskCard[]): string {
  const waiting = tasks.filter(needsPerson).length;
  const running = tasks.length - waiting;
  const parts = [
    waiting > 0 && `${waiting} waiting for a person`,
    running > 0 && `${running} running`,
  ];
  return parts.filter(Boolean).join(' · ') || 'No task is under way.';
}

interface ColumnProps {
  icon: LucideIcon;
  name: string;
  detail: string;
  tasks: TaskCard[];
  hasMore?: boolean;
  children?: ReactNode;
}

function Column({ icon: Icon, name, detail, tasks, hasMore, children }: ColumnProps) {
  return (
    <section
      aria-label={name}
      className="flex shrink-0 flex-col rounded-xl bg-canvas @xl:max-w-sm @xl:min-w-36 @xl:flex-1 @xl:has-[li]:min-w-48"
    >
      <div className="shrink-0 px-3 py-2.5">
        <div className="flex items-center gap-1.5">
          <Icon className="size-3.5! text-muted" />
          <h2 className="truncate font-medium">{name}</h2>
          <span className="text-xs text-muted tabular-nums">
            {tasks.length > 0 && `${tasks.length}${hasMore ? '+' : ''}`}
          </span>
        </div>
        <p title={detail} className="truncate text-xs text-muted">
          {detail}
        </p>
      </div>
      <div className="flex min-h-0 grow flex-col gap-1.5 overflow-y-auto p-1.5 pt-0.5 empty:hidden">
        {tasks.length > 0 && <Cards tasks={tasks} />}
        {children}
      </div>
    </section>
  );
}

export function Cards({ tasks }: { tasks: TaskCard[] }) {
  return (
    <ul className="space-y-1.5">
      {tasks.map((task) => (
        <li key={task.id}>
          <Link
            {...toTask(task.id)}
            className={clsx(
              'block space-y-1.5 rounded-lg border bg-raised p-2.5 hover:border-edge',
              isOpen(task) && 'shadow-card',
            )}
          >
            <span className="line-clamp-3 font-medium wrap-anywhere">{task.title}</span>
            {task.waitsFor === 'retry' && (
              <span className="line-clamp-2 text-xs wrap-anywhere text-bad">
                {task.error?.detail}
              </span>
            )}
            <span className="block space-y-0.5 text-xs text-muted">
              <State {...standingOf(task)} />
              <span className="flex justify-between gap-2">
                <Ago time={task.updatedAt} />
                {task.cost.usd != null && task.cost.usd > 0 && formatCost(task.cost.usd)}
              </span>
            </span>
          </Link>
        </li>
      ))}
    </ul>
  );
}
