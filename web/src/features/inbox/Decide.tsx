import type { Notice } from '@/api/inbox';
import { BudgetCard } from '@/shared/BudgetCard';
import { DecisionCard } from '@/shared/DecisionCard';
import { FailedPlacementCard } from '@/shared/FailedPlacementCard';
import { ProposalCard } from '@/shared/ProposalCard';
import { ProposedRoutineCard } from '@/shared/ProposedRoutineCard';
import { ReviewCard } from '@/shared/ReviewCard';
import { LinkAcross } from './Source';

/** Each subject's own details and buttons. */
export function Decide({ notice: { subject, workspaceId, path } }: { notice: Notice }) {
  switch (subject.type) {
    case 'review':
      return <ReviewCard taskId={subject.task} />;
    case 'failed-placement':
      return <FailedPlacementCard taskId={subject.task} />;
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
        <LinkAcross workspaceId={workspaceId} path={path} className="inline-block link">
          Open it to decide
        </LinkAcross>
      );
  }
}
