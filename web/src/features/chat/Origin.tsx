import { useQuery } from '@tanstack/react-query';
import { Link, type LinkOptions } from '@tanstack/react-router';
import { CalendarClock, HeartPulse, type LucideIcon, RefreshCw, Workflow } from 'lucide-react';
import type { Folder } from '@/api/folders';
import { taskQuery } from '@/api/tasks';
import type { Chat } from '@/api/types';
import { toAgent, toProject, toTask } from '@/shared/links';
import { Badge } from '@/ui/Badge';

/** What started a chat, where no person did. */
export function Origin({
  origin,
  folder,
}: {
  origin: NonNullable<Chat['origin']>;
  folder?: Folder;
}) {
  const { project, agent } = folder ?? {};
  const routines = project ? toProject(project, 'routines') : agent && toAgent(agent, 'routines');
  switch (origin.type) {
    case 'step':
      return <OfTask id={origin.task} step={origin.step} />;
    case 'sweep':
      return <Mark icon={RefreshCw} words="Sweep" to={project && toProject(project, 'tasks')} />;
    case 'routine':
      return <Mark icon={CalendarClock} words="Routine" to={routines} />;
    case 'heartbeat':
      return <Mark icon={HeartPulse} words="Heartbeat" to={routines} />;
  }
}

function OfTask({ id, step }: { id: string; step: number }) {
  const task = useQuery(taskQuery(id)).data;
  const name = task?.steps[step]?.name;
  return <Mark icon={Workflow} words={name ? `Task · ${name}` : 'Task'} to={task && toTask(id)} />;
}

function Mark({ icon: Icon, words, to }: { icon: LucideIcon; words: string; to?: LinkOptions }) {
  const badge = (
    <Badge>
      <Icon />
      <span className="max-w-40 truncate max-sm:sr-only">{words}</span>
    </Badge>
  );
  if (!to) return badge;
  return (
    <Link
      {...to}
      title="Open what started this chat"
      className="flex min-h-7 shrink-0 items-center rounded-md *:min-h-5 hover:*:bg-tint hover:*:text-ink"
    >
      {badge}
    </Link>
  );
}
