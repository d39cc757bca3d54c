import { ChevronRight, CircleCheck, CircleDashed, CircleX } from 'lucide-react';
import type { Check } from '@/api/proposals';
import { Scroller } from '@/ui/Scroller';

const LOOKS = {
  pending: { Icon: CircleDashed, color: 'text-muted', word: 'Waiting' },
  passed: { Icon: CircleCheck, color: 'text-good', word: 'Passed' },
  failed: { Icon: CircleX, color: 'text-bad', word: 'Failed' },
  'timed-out': { Icon: CircleX, color: 'text-bad', word: 'Timed out' },
  'not-run': { Icon: CircleDashed, color: 'text-warn', word: 'Not run' },
};

export function ProposalChecks({ checks }: { checks: Check[] }) {
  if (checks.length === 0) return null;
  return (
    <ul aria-label="Checks" className="divide-y overflow-hidden rounded-xl border">
      {checks.map(({ command, status, output, milliseconds }, index) => {
        const { Icon, color, word } = LOOKS[status];
        const took = milliseconds >= 1000 && ` · ${Math.round(milliseconds / 1000)} s`;
        return (
          <li key={index}>
            <details className="group/check" open={status === 'failed' || status === 'timed-out'}>
              <summary className="flex h-9 cursor-pointer list-none items-center gap-2 pr-4 pl-3 text-xs -outline-offset-2 hover:bg-tint">
                <ChevronRight className="size-3.5 text-muted group-open/check:rotate-90" />
                <Icon className={color} />
                <code className="grow truncate">{command}</code>
                <span className="shrink-0 text-muted">
                  {word}
                  {took}
                </span>
              </summary>
              <Scroller
                label={`Output of check ${index + 1}`}
                className="max-h-64 border-t bg-sunken"
              >
                <pre className="px-4 py-2.5 text-xs/5 wrap-anywhere whitespace-pre-wrap">
                  {output || 'No output.'}
                </pre>
              </Scroller>
            </details>
          </li>
        );
      })}
    </ul>
  );
}
