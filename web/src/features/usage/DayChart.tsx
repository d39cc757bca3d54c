import { useState } from 'react';
import type { UsageShare } from '@/api/usage';
import { costOf, formatValue, type Measure, tokensOf, valueOf } from './measure';
import { Shares } from './Shares';

const DATE = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });
const dateOf = (day?: UsageShare) => day && DATE.format(new Date(day.name));

/** A bar for each day, with the same figures in a table below. */
export function DayChart({ days, measure }: { days: UsageShare[]; measure: Measure }) {
  const [pointed, setPointed] = useState<UsageShare>();
  const most = Math.max(...days.map((day) => valueOf(day, measure)));
  const isUnknown = (day: UsageShare) => measure === 'cost' && day.unpricedCalls > 0;
  const isAllUnknown = most === 0 && days.some(isUnknown);
  const peak = isAllUnknown ? 'No known cost' : `Highest day: ${formatValue(most, measure)}`;
  return (
    <div className="space-y-1.5">
      <div className="flex h-4 justify-between gap-3 text-xs text-muted tabular-nums">
        {pointed ? `${dateOf(pointed)} · ${costOf(pointed)} · ${tokensOf(pointed)} tokens` : peak}
        {days.some(isUnknown) && !pointed && (
          <span className="flex items-center gap-1.5">
            <span className="size-1.5 rounded-full bg-warn" /> Calls of unknown price
          </span>
        )}
      </div>
      <div
        role="img"
        aria-label={`Bar chart of ${measure} by day. ${peak}.`}
        className="flex h-36 border-b pt-3"
        onPointerLeave={() => setPointed(undefined)}
      >
        {days.map((day) => (
          <div
            key={day.name}
            className="flex min-w-0 flex-1 flex-col items-center justify-end gap-1 rounded-t-sm hover:bg-tint"
            onPointerEnter={() => setPointed(day)}
          >
            {isUnknown(day) && <div className="size-1.5 shrink-0 rounded-full bg-warn" />}
            {valueOf(day, measure) > 0 && (
              <div
                className="min-h-0.5 w-3/4 max-w-12 shrink-0 rounded-t-xs bg-accent"
                style={{ height: `${(100 * valueOf(day, measure)) / most}%` }}
              />
            )}
          </div>
        ))}
      </div>
      <div className="flex justify-between text-xs text-muted">
        <span>{dateOf(days[0])}</span>
        <span>{dateOf(days.at(-1))}</span>
      </div>
      <details>
        <summary className="w-fit cursor-pointer rounded-sm py-1 text-xs text-muted hover:text-ink">
          Days as a table
        </summary>
        <Shares heading="Day" shares={days.filter(({ calls }) => calls > 0)} measure={measure} />
      </details>
    </div>
  );
}
