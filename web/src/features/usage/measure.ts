import type { UsageTotal } from '@/api/usage';
import { formatCost, formatCount } from '@/lib/format';

export type Measure = 'cost' | 'tokens';

export const valueOf = (total: UsageTotal, measure: Measure) =>
  measure === 'cost' ? total.usd : total.input + total.output;

export const formatValue = (value: number, measure: Measure) =>
  measure === 'cost' ? formatCost(value) : formatCount(value);

/** Calls of unknown price never read as free. */
export function costOf({ usd, calls, unpricedCalls }: UsageTotal): string {
  if (unpricedCalls === 0) return formatCost(usd);
  return unpricedCalls === calls ? 'Unknown' : `${formatCost(usd)} + unknown`;
}

export const tokensOf = (total: UsageTotal) => formatCount(valueOf(total, 'tokens'));
