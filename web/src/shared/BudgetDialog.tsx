import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { type Budget, type Limit, setBudget } from '@/api/usage';
import { Choice } from '@/ui/Choice';
import { Field } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';
import { formatSpent, limitIn } from './budgets';

const PERIODS = [
  { value: 'day', label: 'A day' },
  { value: 'month', label: 'A month' },
] as const;

export function LimitFields({ limit }: { limit: Limit }) {
  const amount = { optional: true, type: 'number', min: 0, placeholder: 'No limit' };
  return (
    <div className="grid gap-4 sm:grid-cols-2">
      <Field {...amount} name="usd" label="US dollars" step="any" defaultValue={limit.usd ?? ''} />
      <Field {...amount} name="tokens" label="Tokens" defaultValue={limit.tokens ?? ''} />
    </div>
  );
}

export function BudgetDialog({ budget, onClose }: { budget: Budget; onClose: () => void }) {
  const [period, setPeriod] = useState(budget.period);
  const save = useMutation({
    mutationFn: (limit: Limit) => setBudget(budget.id, { ...limit, period }),
    onSuccess: onClose,
  });
  const isOfRun = budget.scope === 'run';
  return (
    <FormDialog
      title={`Budget of ${isOfRun ? 'this run' : budget.name}`}
      action="Save"
      state={save}
      onSubmit={(field) => save.mutate(limitIn(field))}
      onClose={onClose}
    >
      <p className="text-muted">Spent: {formatSpent(budget)}.</p>
      <LimitFields limit={budget} />
      {!isOfRun && (
        <Choice
          label="Period"
          options={PERIODS}
          value={period}
          onChange={setPeriod}
          className="grid-cols-2"
        />
      )}
      <p className="text-xs text-muted">
        {isOfRun
          ? 'It holds for this run and its sub-agents, in place of what each run is allowed.'
          : 'Work waits at whichever limit it meets first. Days and months begin at 00:00 UTC.'}
      </p>
    </FormDialog>
  );
}
