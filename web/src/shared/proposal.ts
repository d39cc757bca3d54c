import type { Acceptance, Conflict, Keep, Proposal } from '@/api/proposals';
import { formatCost, formatCount, plural } from '@/lib/format';

/** What a person has picked. A file that neither names is taken whole. */
export interface Picks {
  keep: ReadonlyMap<string, Keep>;
  hunks: ReadonlyMap<string, string[]>;
}

export const EVERYTHING: Picks = { keep: new Map(), hunks: new Map() };

export function picksOf({ keep = {}, hunks = {} }: Acceptance): Picks {
  return { keep: new Map(Object.entries(keep)), hunks: new Map(Object.entries(hunks)) };
}

/** Replaces all that was picked for one file. */
export function repick(picks: Picks, path: string, to?: Keep | string[]): Picks {
  const [keep, hunks] = [new Map(picks.keep), new Map(picks.hunks)];
  keep.delete(path);
  hunks.delete(path);
  if (Array.isArray(to)) hunks.set(path, to);
  else if (to) keep.set(path, to);
  return { keep, hunks };
}

const leftOut = ({ keep }: Pick<Acceptance, 'keep'>) =>
  Object.values(keep ?? {}).filter((kept) => kept === 'folder').length;

/** Undefined while a conflict is not settled, or nothing is left to accept. */
export function acceptanceOf(proposal: Proposal, picks: Picks, conflicts?: Conflict[]) {
  const acceptance: Acceptance = {
    revision: proposal.revision,
    keep: Object.fromEntries(picks.keep),
    hunks: Object.fromEntries(picks.hunks),
  };
  // A task may advance with none of its changes.
  const isEmpty = !proposal.atReview && proposal.files > 0 && leftOut(acceptance) >= proposal.files;
  const isSettled = conflicts?.every(({ path }) => picks.keep.has(path));
  return isSettled && !isEmpty ? acceptance : undefined;
}

export const isPartial = (acceptance?: Acceptance | null) =>
  !!acceptance &&
  (!!acceptance.only || leftOut(acceptance) > 0 || Object.keys(acceptance.hunks ?? {}).length > 0);

export const canBeDecided = ({ status }: Proposal) => status === 'open' || status === 'checking';

/** Each with its header as the first line. */
export const hunksOf = (diff: string) => diff.split(/(?<=\n)(?=@@ -)/);

const STATES: Record<Proposal['status'], string> = {
  working: 'Being renewed',
  checking: 'Checking',
  open: 'Waiting',
  accepting: 'Being accepted',
  accepted: 'Accepted',
  rejected: 'Rejected',
  undone: 'Undone',
  withdrawn: 'Withdrawn',
};

export function stateOf(proposal: Proposal): string {
  if (proposal.atReview && canBeDecided(proposal)) return 'At review';
  if (proposal.status === 'accepted' && isPartial(proposal.accepted)) return 'Accepted in part';
  return STATES[proposal.status];
}

export function checksOf({ checks, status }: Proposal): string | undefined {
  if (checks.length === 0) return undefined;
  if (status === 'checking') return 'checks running';
  const passed = checks.filter((check) => check.status === 'passed').length;
  return passed === checks.length
    ? 'checks passed'
    : `${passed} of ${plural(checks.length, 'check')} passed`;
}

/** Its size, checks and cost, in one line. */
export function factsOf(proposal: Proposal): string {
  const { files, commits, cost } = proposal;
  return [
    plural(files, 'file'),
    commits.length > 0 && plural(commits.length, 'commit'),
    checksOf(proposal),
    `${formatCount(cost.usage.input + cost.usage.output)} tokens`,
    formatCost(cost.usd),
  ]
    .filter(Boolean)
    .join(' · ');
}
