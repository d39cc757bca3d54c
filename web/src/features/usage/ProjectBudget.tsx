import { useMutation, useQuery } from '@tanstack/react-query';
import { Pencil } from 'lucide-react';
import { useState } from 'react';
import type { Project } from '@/api/types';
import { type Budget, budgetQuery, type Limit, type RunBudgets, setRunBudgets } from '@/api/usage';
import { LimitFields } from '@/shared/BudgetDialog';
import { BudgetHold } from '@/shared/BudgetHold';
import { formatLimit, limitIn } from '@/shared/budgets';
import { Button, IconButton } from '@/ui/Button';
import { FormDialog } from '@/ui/FormDialog';
import { PageBody } from '@/ui/Page';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';
import { BudgetRow } from './BudgetRow';
import { Report } from './Report';

const RUNS = { every: 'each run', unattended: 'each unattended run' };

export function ProjectBudget({ project }: { project: Project }) {
  const budget = useQuery(budgetQuery(project.id));
  return (
    <PageBody>
      <Section title="Budget" lead="Work that meets a budget waits, and says so in the Inbox.">
        <Loaded query={budget}>{(loaded) => <Limits budget={loaded} />}</Loaded>
      </Section>
      <Report project={project.id} />
    </PageBody>
  );
}

function Limits({ budget }: { budget: Budget }) {
  const [editing, setEditing] = useState<keyof RunBudgets>();
  const { every = {}, unattended } = budget.runs ?? {};
  const { usd, tokens } = budget.unattendedDefault;
  const row = (which: keyof RunBudgets, limit: Limit) => (
    <div className="flex items-center gap-3">
      <span className="text-muted">{formatLimit(limit)}</span>
      <IconButton
        changes
        icon={Pencil}
        label={`Set the budget of ${RUNS[which]}`}
        onClick={() => setEditing(which)}
      />
    </div>
  );
  return (
    <>
      {budget.hold && <BudgetHold hold={budget.hold} />}
      <Card>
        <BudgetRow title="The whole project" budget={budget} />
        <CardRow title="Each run" detail="With its sub-agents.">
          {row('every', every)}
        </CardRow>
        <CardRow
          title="Each unattended run"
          detail={`Steps, sweeps, routines and scripts.${unattended ? '' : ` By default, a model with no price gets ${formatLimit({ tokens })}.`}`}
        >
          {row('unattended', unattended ?? { usd })}
        </CardRow>
      </Card>
      {editing && (
        <RunsDialog budget={budget} which={editing} onClose={() => setEditing(undefined)} />
      )}
    </>
  );
}

function RunsDialog(props: { budget: Budget; which: keyof RunBudgets; onClose: () => void }) {
  const { budget, which, onClose } = props;
  const save = useMutation({
    mutationFn: (limit: Limit | null) =>
      setRunBudgets(budget.id, { ...budget.runs, [which]: limit }),
    onSuccess: onClose,
  });
  return (
    <FormDialog
      title={`Budget of ${RUNS[which]}`}
      action="Save"
      state={save}
      onSubmit={(field) => save.mutate(limitIn(field))}
      onClose={onClose}
    >
      <LimitFields limit={budget.runs?.[which] ?? { usd: budget.unattendedDefault.usd }} />
      {which === 'unattended' && budget.runs?.unattended && (
        <Button onClick={() => save.mutate(null)}>Use the default</Button>
      )}
    </FormDialog>
  );
}
