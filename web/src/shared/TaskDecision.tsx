import { useMutation, useQuery } from '@tanstack/react-query';
import { Check, ChevronDown, CornerUpLeft, X } from 'lucide-react';
import { use, useRef, useState } from 'react';
import { toast } from 'sonner';
import { hasCode } from '@/api/client';
import { folderText } from '@/api/documents';
import { libraryOf } from '@/api/library';
import { proposalQuery } from '@/api/proposals';
import { type Decision, decideTask, type Review, savesQuery, type Task } from '@/api/tasks';
import { stored, useStored } from '@/lib/stored';
import { Button } from '@/ui/Button';
import { FormDialog } from '@/ui/FormDialog';
import { MenuOf } from '@/ui/Menu';
import { Notice } from '@/ui/Notice';
import { ReadOnly } from '@/ui/ReadOnly';
import { CommentBox } from './CommentBox';
import type { Accepting } from './useAcceptance';
import { useFirstUnsaved } from './useEditor';

const anyOf = new Intl.ListFormat('en', { type: 'disjunction' });

interface Props {
  task: Task;
  review: Review;
  accepting: Accepting;
}

/** A reviewer's comment and three choices. Anyone else is told whose they are. */
export function TaskDecision(props: Props) {
  const { reviewers, mayDecide } = props.review;
  if (use(ReadOnly) || !mayDecide) {
    return (
      <Notice tone="info">
        This waits for {anyOf.format(reviewers.map(({ name }) => name))} to decide.
      </Notice>
    );
  }
  return <Choices key={props.review.visit} {...props} />;
}

function Choices({ task, review, accepting }: Props) {
  const draft = stored(`comment.${task.id}.${review.visit}`, '');
  const comment = useStored(draft);
  const box = useRef<HTMLTextAreaElement>(null);
  const [lacksComment, setLacksComment] = useState(false);
  const [isRejecting, setRejecting] = useState(false);
  const unsaved = useUnsavedFile(task);
  const hasFailedCheck = useHasFailedCheck(task.history[review.visit]?.proposalId);
  const decide = useMutation({
    async mutationFn(choice: Pick<Decision, 'decision' | 'step' | 'accept'>) {
      const next = await decideTask(task.id, {
        ...choice,
        comment: comment.trim() || undefined,
        visit: review.visit,
      });
      draft.set('');
      toast(outcome(choice.decision, next));
    },
  });
  const isBusy = (decision: Decision['decision']) =>
    decide.isPending && decide.variables.decision === decision;

  function sendBack(step?: string) {
    setLacksComment(!comment.trim());
    if (comment.trim()) decide.mutate({ decision: 'send-back', step });
    else box.current?.focus();
  }
  const steps = review.sendBackTo.toReversed();
  const hindrance = unsaved
    ? `Save or discard your edits to ${unsaved} first.`
    : accepting && !accepting.chosen && 'Pick the changes to accept, and settle their conflicts.';

  return (
    <div role="group" aria-label="Decision" className="space-y-2">
      <CommentBox
        ref={box}
        aria-label="Comment"
        aria-invalid={lacksComment && !comment.trim()}
        placeholder="Comment for the agents, if you have one"
        value={comment}
        onChange={({ target }) => draft.set(target.value)}
      />
      {decide.error && !isRejecting && (
        <Notice
          tone="bad"
          action={
            hasCode(decide.error, 'copy-changed') && (
              <Button
                onClick={() =>
                  decide.mutate({
                    decision: 'advance',
                    accept: { ...accepting?.chosen, asShown: true },
                  })
                }
              >
                Accept as shown
              </Button>
            )
          }
        >
          {decide.error.message}
        </Notice>
      )}
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
        <div className="flex gap-2">
          <Button
            look="primary"
            icon={Check}
            busy={isBusy('advance')}
            disabled={decide.isPending || !!hindrance}
            onClick={() => decide.mutate({ decision: 'advance', accept: accepting?.chosen })}
          >
            Advance
          </Button>
          {steps.length > 1 ? (
            <MenuOf
              label="Send back to"
              items={steps.map((step) => ({
                label: `To ${step}`,
                icon: CornerUpLeft,
                run: () => sendBack(step),
              }))}
            >
              {(button) => (
                <Button
                  {...button}
                  icon={CornerUpLeft}
                  busy={isBusy('send-back')}
                  disabled={decide.isPending}
                >
                  Send back
                  <ChevronDown className="-mr-1 size-3.5! text-muted" />
                </Button>
              )}
            </MenuOf>
          ) : (
            steps[0] && (
              <Button
                icon={CornerUpLeft}
                title={`To ${steps[0]}`}
                busy={isBusy('send-back')}
                disabled={decide.isPending}
                onClick={() => sendBack()}
              >
                Send back
              </Button>
            )
          )}
          <Button
            look="quiet"
            icon={X}
            disabled={decide.isPending}
            onClick={() => setRejecting(true)}
          >
            Reject
          </Button>
        </div>
        <p role="status" className="min-w-0 grow basis-52 text-xs wrap-anywhere text-muted">
          {lacksComment && !comment.trim() ? (
            <span className="text-warn">Say what should change, then send it back.</span>
          ) : hindrance ? (
            <span className="text-warn">{hindrance}</span>
          ) : (
            <>
              {hasFailedCheck && <span className="text-warn">A check did not pass. </span>}
              {consequence(task, !!accepting)}
            </>
          )}
        </p>
      </div>
      {isRejecting && (
        <FormDialog
          title="Reject this task?"
          danger
          action="Reject"
          state={decide}
          onSubmit={() => decide.mutate({ decision: 'reject' })}
          onClose={() => setRejecting(false)}
        >
          <p className="text-muted">
            It ends here and cannot be reopened.{' '}
            {task.history[review.visit]?.proposalId && 'Its changes to the folder are dropped. '}
            Its chats and Library files stay.
          </p>
        </FormDialog>
      )}
    </div>
  );
}

function useHasFailedCheck(proposal?: string | null) {
  const { data } = useQuery({ ...proposalQuery(proposal ?? ''), enabled: !!proposal });
  return data?.checks.some(({ status }) => status === 'failed' || status === 'timed-out');
}

/** A file of the task with edits that would not be handed on. */
function useUnsavedFile({ id, projectId }: Task): string | undefined {
  const paths =
    useQuery(savesQuery(id))
      .data?.filter(({ isCurrent }) => isCurrent)
      .map(({ path }) => path) ?? [];
  const library = libraryOf(projectId, id);
  return paths[useFirstUnsaved(paths.map((path) => folderText(library.id, path)))];
}

function consequence(task: Task, accepts: boolean): string {
  const next = task.steps[task.steps.findIndex(({ name }) => name === task.step) + 1];
  return `Advancing ${accepts ? 'accepts the changes and ' : ''}${next ? `moves on to ${next.name}` : 'finishes the task'}.`;
}

function outcome(decision: Decision['decision'], { title, step, status }: Task): string {
  if (decision === 'reject') return `Rejected “${title}”`;
  if (decision === 'send-back') return `Sent “${title}” back to ${step}`;
  return status === 'done' ? `Finished “${title}”` : `Advanced “${title}”`;
}
