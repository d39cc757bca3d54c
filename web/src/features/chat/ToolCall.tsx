import { clsx } from 'clsx';
import { Suspense, useMemo } from 'react';
import { plural } from '@/lib/format';
import { Code } from '@/shared/Code';
import { parseDiff } from '@/shared/diff';
import { DiffCounts, DiffView } from '@/shared/DiffView';
import { Exact } from '@/shared/Exact';
import { Scroller } from '@/ui/Scroller';
import { Spinner } from '@/ui/Spinner';
import { AttachmentTile, StoredImage } from './Attachments';
import { BlockedHosts } from './BlockedHosts';
import { Disclosure } from './Disclosure';
import type { CallRow } from './fold';
import { Made, ProposedRoutine } from './lazy';
import { summarize } from './tools';

/** A diff of up to this many lines shows without a click. */
const SHORT_DIFF_LINES = 30;

/** How a file tool ends its refusal to change a core file. */
const PROPOSED = 'saved for review, as a proposed edit';

const TEXT = 'px-3.5 py-2.5 text-xs/5 wrap-anywhere whitespace-pre-wrap';

function Outcome({ interrupted, isError, text }: NonNullable<CallRow['result']>) {
  if (interrupted) return <span className="text-xs">Interrupted</span>;
  if (!isError) return null;
  if (text.endsWith(PROPOSED)) return <span className="text-xs">Saved for review</span>;
  return <span className="text-xs text-bad">Failed</span>;
}

export function ToolCall({ row }: { row: CallRow }) {
  const { call, result, running, held, output } = row;
  const { icon: Icon, verb, subject, input, language } = summarize(call, result?.isError === false);
  const diff = useMemo(() => parseDiff(result?.diff ?? ''), [result]);
  const shortDiff = diff.length > 0 && diff.length <= SHORT_DIFF_LINES;
  const text = result?.text ?? output;

  const summary = (
    <>
      {running && !held ? <Spinner label="Running" className="text-accent" /> : <Icon />}
      <span>{verb}</span>
      <code className="truncate text-xs text-ink">
        <Exact text={subject} />
      </code>
      <DiffCounts lines={diff} />
      {diff.length === 0 && !!result?.changed && (
        <span className="text-xs">{plural(result.changed, 'file')} changed</span>
      )}
      {result && <Outcome {...result} />}
      {!result && !running && <span className="text-xs">Stopped</span>}
    </>
  );
  return (
    <>
      <Disclosure id={row.key} summary={summary} openAtFirst={shortDiff || !!output}>
        <div className="divide-y overflow-hidden rounded-lg border bg-sunken">
          {/* An edit's diff says it all, but code has more to show. */}
          {(diff.length === 0 || language) && (
            <>
              <Scroller label="Input" className={language ? 'max-h-72' : 'max-h-40'}>
                <pre className={clsx(TEXT, !language && 'text-muted')}>
                  {language ? <Code code={input} language={language} /> : <Exact text={input} />}
                </pre>
              </Scroller>
              {text && (
                // Reversed, a box stays scrolled to its end as the output grows.
                <Scroller
                  label="Output"
                  className={clsx('max-h-72', running && 'flex flex-col-reverse')}
                >
                  <pre className={TEXT}>{text}</pre>
                </Scroller>
              )}
            </>
          )}
          {diff.length > 0 && <DiffView lines={diff} />}
          {result?.images.map((image) => (
            <div key={image.id} className="p-3">
              {image.mediaType.startsWith('image/') ? (
                <StoredImage {...image} name={subject} className="h-56" />
              ) : (
                <AttachmentTile
                  attachment={{
                    ...image,
                    name: /[^/]+\.pdf$/i.exec(subject)?.[0] ?? 'document.pdf',
                  }}
                />
              )}
            </div>
          ))}
        </div>
      </Disclosure>
      {result?.made && (
        <Suspense fallback={<div className="my-2 h-64" />}>
          <Made seq={result.seq} path={result.made} prompt={subject} />
        </Suspense>
      )}
      {!!result?.blockedHosts.length && <BlockedHosts hosts={result.blockedHosts} />}
      {call.name === 'propose_routine' && result && (
        <Suspense>
          <ProposedRoutine result={result.text} />
        </Suspense>
      )}
    </>
  );
}
