import { ProposedRoutineCard } from '@/shared/ProposedRoutineCard';

/** Below the call that proposed it, whose result names it. */
export function ProposedRoutine({ result }: { result: string }) {
  const id = /^Proposed routine ([\da-f-]{36})/.exec(result)?.[1];
  if (!id) return null;
  return (
    <div role="group" aria-label="Proposed routine" className="my-2 rounded-xl border p-3.5">
      <ProposedRoutineCard routineId={id} />
    </div>
  );
}
