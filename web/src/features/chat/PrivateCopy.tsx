import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { GitPullRequestArrow } from 'lucide-react';
import { chatProposalQuery } from '@/api/proposals';
import type { Chat } from '@/api/types';
import { plural } from '@/lib/format';
import { toProposal } from '@/shared/links';
import { canBeDecided, checksOf, stateOf } from '@/shared/proposal';
import { Badge } from '@/ui/Badge';

/** Says that a chat works on a private copy, and what has come of that so far. */
export function ChatProposal({ chat }: { chat: Chat }) {
  const proposal = useQuery(chatProposalQuery(chat.id)).data?.proposal;
  if (!chat.projectId) return null;
  return (
    <div
      role="group"
      aria-label="Private copy"
      className="flex min-h-9 items-center gap-2.5 rounded-xl border bg-sunken px-4 py-1.5"
    >
      <GitPullRequestArrow className="size-3.5 text-muted" />
      {proposal ? (
        <>
          <p className="min-w-0 truncate">
            <span className="font-medium">Proposal</span>{' '}
            <span className="text-muted">
              {[plural(proposal.files, 'file'), checksOf(proposal)].filter(Boolean).join(' · ')}
            </span>
          </p>
          <Badge>{stateOf(proposal)}</Badge>
          <Link {...toProposal(proposal.id)} className="ml-auto shrink-0 link">
            {canBeDecided(proposal) ? 'Review' : 'View'}
          </Link>
        </>
      ) : (
        <p className="text-muted">
          This chat works on a private copy. Its changes become a proposal.
        </p>
      )}
    </div>
  );
}
