import type { Budget, Limit } from '@/api/usage';
import { formatCost, formatCount, plural } from '@/lib/format';

/** A number field's value. An empty one has none. */
export const numberIn = (typed: string) => (typed ? Number(typed) : null);

export const limitIn = (field: (name: string) => string): Limit => ({
  usd: numberIn(field('usd')),
  tokens: numberIn(field('tokens')),
});

export const isSet = ({ usd, tokens }: Limit) => usd != null || tokens != null;

export function formatLimit({ usd, tokens }: Limit): string {
  const parts = [usd != null && formatCost(usd), tokens != null && `${formatCount(tokens)} tokens`];
  return parts.filter(Boolean).join(' and ') || 'No limit';
}

/** Such as "$3.20 of $10.00 today". */
export function formatSpent(budget: Budget): string {
  const { usd, tokens, spentUsd, spentTokens, unpricedCalls, scope, period } = budget;
  const of = (limit: string | false) => (limit ? ` of ${limit}` : '');
  const money = `${formatCost(spentUsd)}${of(usd != null && formatCost(usd))}`;
  const count = `${formatCount(spentTokens)}${of(tokens != null && formatCount(tokens))} tokens`;
  const showsMoney = usd != null || (tokens == null && (spentUsd > 0 || unpricedCalls === 0));
  const parts = [showsMoney && money, (tokens != null || usd == null) && count];
  const when = scope === 'run' ? 'so far' : period === 'day' ? 'today' : 'this month';
  const unknown = showsMoney && unpricedCalls > 0;
  const more = unknown ? `, plus ${plural(unpricedCalls, 'call')} of unknown price` : '';
  return `${parts.filter(Boolean).join(' and ')} ${when}${more}`;
}

/** The percentage that is spent, of whichever limit is nearer. */
export function percentSpent({ usd, tokens, spentUsd, spentTokens }: Budget): number {
  const share = (spent: number, limit?: number | null) =>
    limit == null ? 0 : limit === 0 ? 1 : spent / limit;
  return Math.round(100 * Math.max(share(spentUsd, usd), share(spentTokens, tokens)));
}
