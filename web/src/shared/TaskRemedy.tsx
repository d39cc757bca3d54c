import { useMutation } from '@tanstack/react-query';
import { RotateCcw, SkipForward, CircleSlash } from 'lucide-react';
import { useState } from 'react';
import { retryTask, skipInTask, stopTask, type Task } from '@/api/tasks';
import { Button } from '@/ui/Button';
import { FormDialog } from '@/ui/FormDialog';
import { Notice } from '@/ui/Notice';
import { Changing } from '@/ui/ReadOnly';
import { CommentBox } from './CommentBox';

/** What a person can do about a task that failed and was tried enough. */
export function TaskRemedy({ task }: { task: Task }) {
  const [advice, setAdvice] = useState('');
  const [isStopping, setStopping] = useState(false);
  const act = useMutation({
    mutationFn: (what: 'retry' | 'skip') =>
      what === 'skip' ? skipInTask(task.id) : retryTask(task.id, advice.trim() || undefined),
    onSuccess: () => setAdvice(''),
  });
  const button = (what: 'retry' | 'skip') => ({
    busy: act.isPending && act.variables === what,
    disabled: act.isPending,
    onClick: () => act.mutate(what),
  });
  return (
    <Changing>
      <div role="group" aria-label="What to do" className="space-y-2">
        <CommentBox
          aria-label="Advice"
          placeholder="Advice for the agent, if you have any"
          value={advice}
          onChange={({ target }) => setAdvice(target.value)}
        />
        {act.error && <Notice tone="bad">{act.error.message}</Notice>}
        <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
          <div className="flex gap-2">
            <Button look="primary" icon={RotateCcw} {...button('retry')}>
              Retry
            </Button>
            {task.maySkip && (
              <Button icon={SkipForward} title="Go on without what failed" {...button('skip')}>
                Skip
              </Button>
            )}
            <Button
              look="quiet"
              icon={CircleSlash}
              disabled={act.isPending}
              onClick={() => setStopping(true)}
            >
              Give up
            </Button>
          </div>
          <p className="grow basis-52 text-xs text-muted">
            Fix the cause, then retry. Finished work is not done again.
          </p>
        </div>
        {isStopping && <GiveUp task={task} onClose={() => setStopping(false)} />}
      </div>
    </Changing>
  );
}

export function GiveUp({ task, onClose }: { task: Task; onClose: () => void }) {
  const stop = useMutation({ mutationFn: () => stopTask(task.id), onSuccess: onClose });
  return (
    <FormDialog
      title="Give this task up?"
      danger
      action="Give up"
      state={stop}
      onSubmit={() => stop.mutate()}
      onClose={onClose}
    >
      <p className="text-muted">
        Its agents are stopped, and it cannot be reopened. Its chats and Library files stay, and
        changes to its private copy become a proposal.
      </p>
    </FormDialog>
  );
}
