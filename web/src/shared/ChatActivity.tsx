import { useQuery } from '@tanstack/react-query';
import { clsx } from 'clsx';
import { Hand } from 'lucide-react';
import { wholeInboxQuery } from '@/api/inbox';
import { runQuery } from '@/api/runs';
import { Spinner } from '@/ui/Spinner';

/** A budget's notice names no runs, so the run is asked while there is one. */
function useWaits(runId: string): boolean {
  const { items = [], notices = [] } = useQuery(wholeInboxQuery).data ?? {};
  const enabled = notices.some(({ subject }) => subject.type === 'budget');
  const run = useQuery({ ...runQuery(runId), queryKey: ['work', 'run', runId], enabled }).data;
  return items.some((approval) => approval.runId === runId) || (enabled && !!run?.hold);
}

/** Marks a chat whose run is going: at work, or waiting for the person. */
export function ChatActivity({ runId, className }: { runId: string; className?: string }) {
  return useWaits(runId) ? (
    <Hand role="img" aria-label="Waiting for you" className={clsx('text-warn', className)} />
  ) : (
    <Spinner label="Running" className={clsx('text-accent', className)} />
  );
}
