import { useMutation } from '@tanstack/react-query';
import { Link, useNavigate } from '@tanstack/react-router';
import { clsx } from 'clsx';
import { AppWindow, Plus } from 'lucide-react';
import { useState } from 'react';
import { type Job, startJob, stopJob } from '@/api/jobs';
import { useAction } from '@/shared/useAction';
import { Ago } from '@/ui/Ago';
import { Button } from '@/ui/Button';
import { Field } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';
import { toShown } from './links';

const STATES = {
  running: { label: 'Running', dot: 'bg-good' },
  done: { label: 'Done', dot: 'bg-edge' },
  stopped: { label: 'Stopped', dot: 'bg-edge' },
  failed: { label: 'Failed', dot: 'bg-bad' },
};

interface Props {
  folder: string;
  jobs: Job[];
  ports: number[];
  shown?: Job;
}

/** A folder's jobs, the newest first, and a way to each port's preview. */
export function JobList({ folder, jobs, ports, shown }: Props) {
  const [isStarting, setStarting] = useState(false);
  return (
    <div role="group" aria-label="Jobs" className="flex max-h-[36%] shrink-0 flex-col border-b">
      <div className="flex min-h-9 shrink-0 flex-wrap items-center gap-x-3 py-1 pr-3 pl-4">
        <h3 className="text-xs font-medium">Jobs</h3>
        <p className="min-w-0 grow basis-0 truncate text-xs text-muted">
          {jobs.length === 0 && 'None in the background.'}
        </p>
        {ports.map((port) => (
          <Link
            key={port}
            to="."
            search={{ panel: 'preview', port }}
            className="flex h-7 items-center gap-1.5 text-xs font-medium text-accent hover:underline"
          >
            <AppWindow />
            Preview port {port}
          </Link>
        ))}
        <Button
          changes
          look="quiet"
          icon={Plus}
          className="text-xs"
          onClick={() => setStarting(true)}
        >
          New job
        </Button>
      </div>
      {isStarting && <NewJob folder={folder} onClose={() => setStarting(false)} />}
      {jobs.length > 0 && (
        <ul className="relative overflow-y-auto px-2 pb-1.5">
          {jobs.toReversed().map((job) => (
            <Row key={job.id} folder={folder} job={job} isShown={job === shown} />
          ))}
        </ul>
      )}
    </div>
  );
}

function NewJob({ folder, onClose }: { folder: string; onClose: () => void }) {
  const navigate = useNavigate();
  const start = useMutation({
    mutationFn: (command: string) => startJob(folder, command),
    onSuccess({ id }) {
      onClose();
      void navigate(toShown(id));
    },
  });
  return (
    <FormDialog
      title="New job"
      action="Start"
      state={start}
      onSubmit={(field) => start.mutate(field('command'))}
      onClose={onClose}
    >
      <Field
        label="Command"
        name="command"
        placeholder="npm run dev"
        autoCapitalize="off"
        spellCheck={false}
        hint="It runs in this folder until it ends or is stopped. Agents can read its output, unlike a shell’s."
      />
    </FormDialog>
  );
}

function Row({ folder, job, isShown }: { folder: string; job: Job; isShown: boolean }) {
  const stop = useAction(() => stopJob(folder, job.id));
  const { label, dot } = STATES[job.status];
  return (
    <li className={clsx('flex items-center rounded-lg hover:bg-tint', isShown && 'bg-tint')}>
      <Link
        {...toShown(job.id)}
        className="flex min-h-8 min-w-0 grow items-center gap-2.5 rounded-lg px-2 text-xs -outline-offset-2"
      >
        <span className={clsx('size-2 shrink-0 rounded-full', dot)} />
        <code className="min-w-0 grow truncate">{job.command}</code>
        <span className="shrink-0 text-muted">
          {label}
          {job.status === 'failed' && job.exitCode != null && `, exit code ${job.exitCode}`}
          {' · '}
          <Ago time={job.endedAt ?? job.startedAt} />
        </span>
      </Link>
      {job.status === 'running' && (
        <Button
          changes
          look="quiet"
          aria-label={`Stop job ${job.id}`}
          busy={stop.isPending}
          onClick={() => stop.mutate()}
          className="text-xs -outline-offset-2"
        >
          Stop
        </Button>
      )}
    </li>
  );
}
