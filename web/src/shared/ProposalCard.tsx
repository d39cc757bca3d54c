import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { type Acceptance, proposalQuery } from '@/api/proposals';
import { Loaded } from '@/ui/States';
import { ProposalActions } from './ProposalActions';
import { ProposalView } from './ProposalView';

/** A proposal in the Inbox, to be decided there. */
export function ProposalCard({ proposalId }: { proposalId: string }) {
  const query = useQuery(proposalQuery(proposalId));
  const [acceptance, setAcceptance] = useState<Acceptance>();
  return (
    <Loaded query={query}>
      {(proposal) => (
        <div className="space-y-3">
          <ProposalView id={proposalId} onChoice={setAcceptance} isBrief />
          {proposal.status === 'working' && (
            <p className="text-muted">Its agent is at work on it again.</p>
          )}
          <ProposalActions proposal={proposal} acceptance={acceptance} />
        </div>
      )}
    </Loaded>
  );
}
