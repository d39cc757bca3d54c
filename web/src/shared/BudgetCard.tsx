import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { budgetQuery } from '@/api/usage';
import { plural } from '@/lib/format';
import { Loaded } from '@/ui/States';
import { Remedies } from './BudgetHold';
import { formatSpent } from './budgets';
import { toChat } from './links';

/** The body of a notice that runs wait for a budget. */
export function BudgetCard({ holderId }: { holderId: string }) {
  return (
    <Loaded query={useQuery(budgetQuery(holderId))}>
      {(budget) => (
        <div className="space-y-3">
          <p className="wrap-anywhere text-muted">
            {budget.chatId ? (
              <Link {...toChat(budget.chatId)} className="link">
                {budget.name || 'The run'}
              </Link>
            ) : (
              budget.name
            )}{' '}
            has spent {formatSpent(budget)}.
            {!budget.chatId && ` ${plural(budget.waiting, 'run')} waiting.`}
          </p>
          {budget.hold && <Remedies hold={budget.hold} />}
        </div>
      )}
    </Loaded>
  );
}
