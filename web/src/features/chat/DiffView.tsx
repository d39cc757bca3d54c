import { clsx } from 'clsx';
import { plural } from '@/lib/format';
import { Scroller } from '@/ui/Scroller';
import type { DiffLine } from './diff';

/** More would stall the page, and nobody reads them in a chat. */
const MOST_LINES = 2000;

const LOOKS = {
  added: { sign: '+', row: 'bg-good-soft', mark: 'text-good' },
  removed: { sign: '−', row: 'bg-bad-soft', mark: 'text-bad' },
  kept: { sign: '', row: '', mark: '' },
};

export function DiffView({ lines }: { lines: DiffLine[] }) {
  return (
    <Scroller label="Changes" className="max-h-96">
      <DiffLines lines={lines} />
    </Scroller>
  );
}

export function DiffLines({ lines, wrap }: { lines: DiffLine[]; wrap?: boolean }) {
  const aside = 'bg-tint px-4 text-muted select-none';
  return (
    <div
      className={clsx(
        'py-1.5 font-mono text-xs/5 [font-variant-ligatures:none]',
        wrap ? 'wrap-anywhere whitespace-pre-wrap' : 'w-max min-w-full whitespace-pre',
      )}
    >
      {lines.slice(0, MOST_LINES).map((line, index) =>
        line.kind === 'gap' || line.kind === 'file' ? (
          <div key={index} className={aside}>
            {line.kind === 'file' ? line.path : '⋯'}
          </div>
        ) : (
          <div key={index} className={clsx('flex pr-4', LOOKS[line.kind].row)}>
            <span className="w-10 shrink-0 text-right text-muted select-none">{line.number}</span>
            <span className={clsx('w-7 shrink-0 text-center select-none', LOOKS[line.kind].mark)}>
              {LOOKS[line.kind].sign}
            </span>
            <span>{line.text}</span>
          </div>
        ),
      )}
      {lines.length > MOST_LINES && (
        <div className={aside}>and {plural(lines.length - MOST_LINES, 'more line')}</div>
      )}
    </div>
  );
}

export function DiffCounts({ lines }: { lines: DiffLine[] }) {
  return (['added', 'removed'] as const).map((kind) => {
    const count = lines.filter((line) => line.kind === kind).length;
    return (
      count > 0 && (
        <span key={kind} className={clsx('font-mono text-xs', LOOKS[kind].mark)}>
          {LOOKS[kind].sign}
          {count}
        </span>
      )
    );
  });
}
