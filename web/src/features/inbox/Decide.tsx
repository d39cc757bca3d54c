import type { Notice } from '@/api/inbox';
import { BudgetCard } from '@/shared/BudgetCard';
import { DecisionCard } from '@/shared/DecisionCard';
import { ProposalCard } from '@/shared/ProposalCard';
import { ProposedRoutineCard } from '@/shared/ProposedRoutineCard';
import { LinkAcross } from './Source';

/** Each subject's own details and buttons. */
export function Decide({ notice: { subject, workspaceId, path } }: { notice: Notice }) {
  switch (subject.type) {
    case 'decision':
      return <DecisionCard decisionId={subject.decision} />;
    case 'proposal':
      return <ProposalCard proposalId={subject.proposal} />;
    case 'budget':
      return <BudgetCard holderId={subject.holder} />;
    case 'proposed-routine':
      return <ProposedRoutineCard routineId={subject.routine} />;
    default:
      return (
        <LinkAcross workspaceId={workspaceId} path={path} className="link inline-block">
          Open it to decide
        </LinkAcross>
      );
  }
}
