import type { Notice } from '@/api/inbox';
import { BudgetCard } from '@/shared/BudgetCard';
import { DecisionCard } from '@/shared/DecisionCard';
import { LinkAcross } from './Source';

/** Each subject's own details and buttons. */
export function Decide({ notice: { subject, workspaceId, path } }: { notice: Notice }) {
  switch (subject.type) {
    case 'decision':
      return <DecisionCard decisionId={subject.decision} />;
    case 'budget':
      return <BudgetCard holderId={subject.holder} />;
    default:
      return (
        <LinkAcross workspaceId={workspaceId} path={path} className="inline-block link">
          Open it to decide
        </LinkAcross>
      );
  }
}
