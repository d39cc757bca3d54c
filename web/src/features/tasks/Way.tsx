import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { clsx } from 'clsx';
import {
  Bot,
  Check,
  ChevronRight,
  CornerUpLeft,
  type LucideIcon,
  Paperclip,
  UserCheck,
  X,
} from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type Acceptance, proposalQuery } from '@/api/proposals';
import { isOpen, type Save, savesQuery, type Task, type Visit } from '@/api/tasks';
import type { Versioned } from '@/api/versions';
import { plural } from '@/lib/format';
import { toProposal } from '@/shared/links';
import { stateOf } from '@/shared/proposal';
import { ProposalActions } from '@/shared/ProposalActions';
import { ProposalView } from '@/shared/ProposalView';
import { Saves, savesOf } from '@/shared/TaskWork';
import { Ago } from '@/ui/Ago';
import { Badge } from '@/ui/Badge';
import { Loaded } from '@/ui/States';
import { AddFiles, Replace } from './Replace';
import { Work } from './Work';

interface Props {
  task: Task;
  library: Versioned;
  /** Given if the person picks what of the proposal to accept. */
  onChoice?: (acceptance: Acceptance | undefined) => void;
}

const VERDICTS = {
  advance: { icon: Check, words: 'Advanced' },
  'send-back': { icon: CornerUpLeft, words: 'Sent back' },
  reject: { icon: X, words: 'Rejected' },
};

/** Each stay on a step, oldest first. The latest work is open, and what led to it is folded. */
export function Way({ task, library, onChoice }: Props) {
  const query = useQuery(savesQuery(task.id));
  const { history, review } = task;
  const saves = query.data ?? [];
  const latestWork = history.findLastIndex(({ placements }) => placements.length > 0);
  const lastProposal = history.findLastIndex(({ proposalId }) => proposalId);
  const actions = review?.mayDecide
    ? ({ path }: Save) => <Replace library={library} path={path} />
    : undefined;

  // A review, and a task that has ended, show all of its files, also what earlier steps or people saved.
  const shown =
    history[latestWork]?.placements.flatMap((placement) => savesOf(placement, saves)) ?? [];
  const others = saves.filter(
    (save) => save.isCurrent && !shown.includes(save) && (!!review || !isOpen(task) || !save.runId),
  );

  return (
    <>
      {query.error && <Loaded query={query}>{() => null}</Loaded>}
      <ol aria-label="History">
        {history.map((visit, place) => {
          const { step, placements, decision, proposalId } = visit;
          const proposal = place === lastProposal && proposalId;
          const isReviewed = place === review?.visit;
          const hasBody = placements.length > 0 || !!decision?.comment || !!proposal || isReviewed;
          return (
            <Stay
              key={place}
              icon={
                decision
                  ? VERDICTS[decision.decision].icon
                  : placements.length > 0
                    ? Bot
                    : UserCheck
              }
              title={step}
              detail={gist(visit, saves)}
              time={visit.endedAt ?? visit.startedAt}
              opens={
                place >= latestWork ||
                !!proposal ||
                (place === latestWork - 1 && placements.length === 0)
              }
            >
              {hasBody && (
                <>
                  {placements.map((placement) => (
                    <Work key={placement.id} task={task.id} placement={placement}>
                      <Saves task={task.id} saves={savesOf(placement, saves)} actions={actions} />
                    </Work>
                  ))}
                  {decision?.comment && (
                    <blockquote className="border-l-2 border-edge pl-3 text-base wrap-anywhere whitespace-pre-wrap">
                      {decision.comment}
                    </blockquote>
                  )}
                  {isReviewed && <OtherFiles task={task.id} saves={others} actions={actions} />}
                  {isReviewed && actions && <AddFiles library={library} />}
                  {proposal && !isOpen(task) && <Outcome id={proposal} />}
                  {proposal && (
                    <ProposalView
                      key={String(isReviewed)}
                      id={proposal}
                      onChoice={isReviewed ? onChoice : undefined}
                    />
                  )}
                </>
              )}
            </Stay>
          );
        })}
      </ol>
      {!review && <OtherFiles task={task.id} saves={others} />}
    </>
  );
}

function gist({ placements, decision }: Visit, saves: Save[]): string {
  if (decision) {
    const to = decision.step ? ` to ${decision.step}` : '';
    return `${VERDICTS[decision.decision].words}${to} by ${decision.by}`;
  }
  const files = placements.flatMap((placement) => savesOf(placement, saves)).length;
  const agents = placements.map(({ agent }) => agent).join(', ');
  return files > 0 ? `${agents} · ${plural(files, 'file')}` : agents;
}

/** What became of an ended task's changes, with the way to take them back. */
function Outcome({ id }: { id: string }) {
  const proposal = useQuery(proposalQuery(id)).data;
  if (!proposal) return null;
  return (
    <div className="flex min-h-8 items-center gap-2">
      <Link {...toProposal(id)} className="link">
        Its proposal
      </Link>
      <Badge>{stateOf(proposal)}</Badge>
      {(proposal.status === 'accepted' || proposal.status === 'undone') && (
        <div className="ml-auto">
          <ProposalActions proposal={proposal} />
        </div>
      )}
    </div>
  );
}

function OtherFiles(props: Parameters<typeof Saves>[0]) {
  return (
    props.saves.length > 0 && (
      <div className="space-y-1.5">
        <p className="flex items-center gap-1.5 text-xs font-medium text-muted">
          <Paperclip className="size-3.5!" /> The task’s other files
        </p>
        <Saves {...props} />
      </div>
    )
  );
}

interface StayProps {
  icon: LucideIcon;
  title: string;
  detail: string;
  time: string;
  /** Whether it is open, until the person says otherwise. */
  opens: boolean;
  children: ReactNode;
}

function Stay({ icon: Icon, title, detail, time, opens, children }: StayProps) {
  const [chosen, choose] = useState<boolean>();
  const isUnfolded = chosen ?? opens;
  const line = (
    <>
      <span className="z-1 mr-1 flex size-6 shrink-0 items-center justify-center rounded-full border bg-surface text-muted">
        <Icon className="size-3.5!" />
      </span>
      <span className="max-w-1/2 shrink-0 truncate font-semibold">{title}</span>
      <span className="truncate text-muted">{detail}</span>
      {children && (
        <ChevronRight className={clsx('size-3.5! text-muted', isUnfolded && 'rotate-90')} />
      )}
      <span className="ml-auto text-xs text-muted max-sm:hidden">
        <Ago time={time} />
      </span>
    </>
  );
  const row = 'flex min-h-8 w-full items-center gap-2 rounded-md text-left';
  return (
    <li className="relative pb-3 before:absolute before:top-4 before:-bottom-4 before:left-3 before:border-l before:border-line last:pb-0 last:before:hidden">
      <h2>
        {children ? (
          <button
            type="button"
            aria-expanded={isUnfolded}
            onClick={() => choose(!isUnfolded)}
            className={row}
          >
            {line}
          </button>
        ) : (
          <span className={row}>{line}</span>
        )}
      </h2>
      {/* Kept while it is folded, with what was picked of a proposal. */}
      {children && (opens || chosen !== undefined) && (
        <div hidden={!isUnfolded} className="relative space-y-3 bg-surface pt-2 sm:ml-9">
          {children}
        </div>
      )}
    </li>
  );
}
