import { useQuery } from '@tanstack/react-query';
import { GitBranch, RefreshCw } from 'lucide-react';
import { use, useEffect, useEffectEvent, useMemo, useState } from 'react';
import {
  type Acceptance,
  conflictsQuery,
  type Keep,
  type Proposal,
  proposalQuery,
  renewProposal,
} from '@/api/proposals';
import { Button } from '@/ui/Button';
import { Notice } from '@/ui/Notice';
import { ReadOnly } from '@/ui/ReadOnly';
import { Loaded } from '@/ui/States';
import { Commits, Skipped } from './ChangesParts';
import { acceptanceOf, canBeDecided, EVERYTHING, factsOf, picksOf, repick } from './proposal';
import { ProposalChecks } from './ProposalChecks';
import { ProposalConflicts, ProposalFiles } from './ProposalFiles';
import { useAction } from './useAction';

interface Props {
  id: string;
  /** With it a person can pick files and settle conflicts. It gets undefined while nothing can be accepted. */
  onChoice?: (acceptance: Acceptance | undefined) => void;
  /** Every diff is closed at first. */
  isBrief?: boolean;
}

/** A proposal's checks, conflicts and diff. Whoever shows it offers the decision. */
export function ProposalView({ id, ...rest }: Props) {
  const query = useQuery(proposalQuery(id));
  return (
    <Loaded query={query}>
      {(proposal) => <Revision key={`${id} ${proposal.revision}`} proposal={proposal} {...rest} />}
    </Loaded>
  );
}

function Revision({ proposal, onChoice, isBrief }: Omit<Props, 'id'> & { proposal: Proposal }) {
  const { id, problem, checks, commits, branches, leftOut, heldBack, accepted } = proposal;
  const isOpen = canBeDecided(proposal);
  const query = useQuery({ ...conflictsQuery(proposal), enabled: isOpen });
  const conflicts = isOpen ? query.data : undefined;
  const [picks, setPicks] = useState(EVERYTHING);
  const acceptance = useMemo(
    () => acceptanceOf(proposal, picks, conflicts),
    [proposal, picks, conflicts],
  );
  const report = useEffectEvent((chosen?: Acceptance) => onChoice?.(chosen));
  useEffect(() => report(acceptance), [acceptance]);
  const renew = useAction(() => renewProposal(id));
  const mayPick = !use(ReadOnly) && isOpen && !!onChoice;
  const picking = {
    picks: accepted ? picksOf(accepted) : picks,
    conflicts: conflicts ?? [],
    onPick: mayPick
      ? (path: string, to?: Keep | string[]) => setPicks(repick(picks, path, to))
      : undefined,
  };
  return (
    <div className="space-y-3">
      <div className="flex min-h-8 items-center justify-between gap-4">
        <p className="text-pretty text-muted">{factsOf(proposal)}</p>
        {isOpen && (
          <Button
            changes
            look="quiet"
            icon={RefreshCw}
            title="Take the copy as it is now, and run the checks again"
            busy={renew.isPending}
            onClick={() => renew.mutate()}
          >
            Renew
          </Button>
        )}
      </div>
      {problem && <Notice tone="warn">{problem}</Notice>}
      {isOpen && query.error && <Notice tone="bad">{query.error.message}</Notice>}
      {heldBack.length > 0 && (
        <Notice tone="warn">
          {`The agent wrote hooks or settings of git’s, which were held back and take no effect: ${heldBack.join(', ')}`}
        </Notice>
      )}
      <ProposalChecks checks={checks} />
      <ProposalConflicts {...picking} />
      <ProposalFiles proposal={proposal} isBrief={isBrief} {...picking} />
      {commits.length > 0 && (
        <div>
          <p className="flex items-center gap-1.5 wrap-anywhere text-muted">
            <GitBranch className="size-3.5" />
            {branches.length > 0
              ? `Its commits are on ${branches.join(', ')}:`
              : 'Accepting brings its commits back as a branch:'}
          </p>
          <Commits commits={commits} />
        </div>
      )}
      <Skipped skipped={leftOut} lead="Not part of it, so these go with the copy:" />
    </div>
  );
}
