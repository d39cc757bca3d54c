import { useQuery } from '@tanstack/react-query';
import { type Review, savesQuery, type Task, taskQuery } from '@/api/tasks';
import { Loaded } from '@/ui/States';
import { Clamped } from './Clamped';
import { ProposalView } from './ProposalView';
import { TaskDecision } from './TaskDecision';
import { Answer, costOf, Saves } from './TaskWork';
import { useAcceptance } from './useAcceptance';

/** A review in the Inbox: enough of the work to decide there. */
export function ReviewCard({ taskId }: { taskId: string }) {
  return (
    <Loaded query={useQuery(taskQuery(taskId))}>
      {(task) =>
        task.review ? (
          <Waiting key={task.review.visit} task={task} review={task.review} />
        ) : (
          <p className="text-muted">This has been decided.</p>
        )
      }
    </Loaded>
  );
}

function Waiting({ task, review }: { task: Task; review: Review }) {
  const saves = useQuery(savesQuery(task.id));
  const accepting = useAcceptance(task);
  const work = task.history[review.of ?? -1]?.placements.filter(({ answer }) => answer) ?? [];
  const proposal = task.history[review.visit]?.proposalId;
  return (
    <div className="space-y-3">
      <Clamped className="max-h-52">
        <div className="space-y-3">
          {work.length === 0 && <p className="wrap-anywhere whitespace-pre-wrap">{task.text}</p>}
          {work.map(({ id, agent, answer }) => (
            <div key={id}>
              <p className="text-xs font-medium text-muted">{agent}</p>
              <Answer task={task.id} text={answer} />
            </div>
          ))}
        </div>
      </Clamped>
      <Loaded query={saves}>
        {(all) => <Saves task={task.id} saves={all.filter(({ isCurrent }) => isCurrent)} />}
      </Loaded>
      {proposal ? (
        <ProposalView isBrief id={proposal} onChoice={accepting?.choose} />
      ) : (
        <p className="text-xs text-muted empty:hidden">{costOf(task.cost)}</p>
      )}
      <TaskDecision task={task} review={review} accepting={accepting} />
    </div>
  );
}
