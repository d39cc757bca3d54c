import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { useRole } from '@/api/session';
import { budgetQuery, type Hold, setLocal } from '@/api/usage';
import { splitModel } from '@/lib/format';
import { Button } from '@/ui/Button';
import { Notice } from '@/ui/Notice';
import { BudgetDialog } from './BudgetDialog';
import { PriceDialog } from './PriceDialog';
import { useAction } from './useAction';

/** Why a run waits for a budget, with the ways to let it go on. */
export function BudgetHold({ hold }: { hold: Hold }) {
  return (
    <Notice tone="warn" action={<Remedies hold={hold} />}>
      {hold.detail}
    </Notice>
  );
}

/** Those that are open to this person. */
export function Remedies({ hold: { holderId, unpriced } }: { hold: Hold }) {
  const budget = useQuery(budgetQuery(holderId));
  const isAdmin = useRole('admin');
  const [open, setOpen] = useState<'budget' | 'price'>();
  const markLocal = useAction((model: string) => setLocal(splitModel(model).provider, true));
  const close = () => setOpen(undefined);
  if (budget.isPending) return null;
  return (
    <div className="flex flex-wrap items-center gap-2">
      {unpriced && isAdmin && (
        <>
          <Button look="primary" onClick={() => setOpen('price')}>
            Enter the price
          </Button>
          <Button busy={markLocal.isPending} onClick={() => markLocal.mutate(unpriced)}>
            Mark as local and free
          </Button>
        </>
      )}
      {budget.data?.mayChange ? (
        <Button look={unpriced ? 'plain' : 'primary'} onClick={() => setOpen('budget')}>
          {unpriced ? 'Change the budget' : 'Raise the budget'}
        </Button>
      ) : (
        <p className="text-muted">Ask an admin.</p>
      )}
      {open === 'budget' && budget.data && <BudgetDialog budget={budget.data} onClose={close} />}
      {open === 'price' && unpriced && <PriceDialog model={unpriced} onClose={close} />}
    </div>
  );
}
