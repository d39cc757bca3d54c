import { useQuery } from '@tanstack/react-query';
import { holdQuery } from '@/api/usage';
import { BudgetHold } from '@/shared/BudgetHold';

/** The budget that the chat's run, or all its sub-agents, wait for. */
export function RunHold({ runId, seq }: { runId: string; seq: number }) {
  const hold = useQuery(holdQuery(runId, seq)).data;
  return hold ? <BudgetHold hold={hold} /> : null;
}
