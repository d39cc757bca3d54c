import { Pencil } from 'lucide-react';
import { useState } from 'react';
import type { Budget } from '@/api/usage';
import { plural } from '@/lib/format';
import { BudgetDialog } from '@/shared/BudgetDialog';
import { formatSpent, isSet, percentSpent } from '@/shared/budgets';
import { Badge } from '@/ui/Badge';
import { IconButton } from '@/ui/Button';
import { Meter } from '@/ui/Meter';
import { CardRow } from '@/ui/Section';

export function BudgetRow({ title, budget }: { title: string; budget: Budget }) {
  const [editing, setEditing] = useState(false);
  const { name, waiting, mayChange } = budget;
  return (
    <CardRow title={title} detail={formatSpent(budget)}>
      <div className="flex items-center gap-3">
        {waiting > 0 && <Badge>{plural(waiting, 'run')} waiting</Badge>}
        {isSet(budget) ? (
          <Meter
            label={`Spent of the budget of ${name}`}
            value={percentSpent(budget)}
            max={100}
            className="w-20 sm:w-32"
          />
        ) : (
          <span className="text-muted">No limit</span>
        )}
        {mayChange && (
          <IconButton
            icon={Pencil}
            label={`Set the budget of ${name}`}
            onClick={() => setEditing(true)}
          />
        )}
      </div>
      {editing && <BudgetDialog budget={budget} onClose={() => setEditing(false)} />}
    </CardRow>
  );
}
