import type { RunChanges } from '@/api/runs';
import { Scroller } from '@/ui/Scroller';

const SHORT_COMMIT_ID = 7;

/** Where room is short, the folder gives way before the name. */
export function FilePath({ path }: { path: string }) {
  const name = path.lastIndexOf('/') + 1;
  return (
    <span title={path} className="flex min-w-0 font-mono text-xs/[inherit] whitespace-nowrap">
      <span className="truncate text-muted">{path.slice(0, name)}</span>
      <span className="max-w-full shrink-0 truncate">{path.slice(name)}</span>
    </span>
  );
}

export function Commits({ commits }: Pick<RunChanges, 'commits'>) {
  return (
    <Scroller label="Commits" className="max-h-28">
      <ul className="pt-1 wrap-anywhere">
        {commits.map(({ id, subject }) => (
          <li key={id}>
            <code className="mr-1 text-xs text-muted">{id.slice(0, SHORT_COMMIT_ID)}</code>{' '}
            {subject}
          </li>
        ))}
      </ul>
    </Scroller>
  );
}

export function Skipped(props: Pick<RunChanges, 'skipped'> & { lead?: string }) {
  const { skipped, lead = 'Not recorded, so undo never touches:' } = props;
  if (skipped.length === 0) return null;
  return (
    <div>
      <p className="text-muted">{lead}</p>
      <Scroller label="Not recorded" className="max-h-21">
        <ul className="text-xs/6">
          {skipped.map(({ path, why }) => (
            <li key={path} className="flex flex-wrap justify-between gap-x-4">
              <FilePath path={path} /> <span className="text-muted">{why}</span>
            </li>
          ))}
        </ul>
      </Scroller>
    </div>
  );
}
