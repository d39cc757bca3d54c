import { useQuery } from '@tanstack/react-query';
import { taskQuery } from '@/api/tasks';
import { Loaded } from '@/ui/States';
import { TaskRemedy } from './TaskRemedy';

/** A failed placement in the Inbox, under the notice that gives its cause. */
export function FailedPlacementCard({ taskId }: { taskId: string }) {
  return (
    <Loaded query={useQuery(taskQuery(taskId))}>
      {(task) =>
        task.waitsFor === 'retry' ? (
          <TaskRemedy task={task} />
        ) : (
          <p className="text-muted">This has been seen to.</p>
        )
      }
    </Loaded>
  );
}
