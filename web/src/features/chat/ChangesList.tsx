import { memo, useMemo } from 'react';
import type { RunChanges } from '@/api/runs';
import { plural } from '@/lib/format';
import { Commits, Skipped } from '@/shared/ChangesParts';
import { DiffCounts } from '@/shared/DiffView';
import { FileDiff, withLines } from '@/shared/FileDiff';
import { Badge } from '@/ui/Badge';
import { Notice } from '@/ui/Notice';

const CLASH = (
  <span title="Undo and redo leave this file as it is" className="text-warn">
    Clash
  </span>
);

export const ChangesList = memo(function ChangesList({ changes }: { changes: RunChanges }) {
  const { files, more, commits, skipped, undone, copyIsGone } = changes;
  const entries = useMemo(() => withLines(files), [files]);
  return (
    <>
      {copyIsGone && (
        <Notice tone="info">
          This run worked on a private copy, which is gone. If its proposal was accepted, undo that.
        </Notice>
      )}
      {files.length === 0 ? (
        <p className="text-muted">This run has no changes on record.</p>
      ) : (
        <div>
          <p className="flex items-center gap-2 pb-3">
            <span className="font-medium">{plural(files.length + more, 'file')} changed</span>
            {more === 0 && <DiffCounts lines={entries.flatMap(({ lines }) => lines)} />}
            {undone && <Badge>Undone</Badge>}
          </p>
          <ul aria-label="Changed files" className="-mx-4 border-t">
            {entries.map((entry) => (
              <FileDiff
                key={entry.file.path}
                {...entry}
                mark={entry.file.clash && !copyIsGone && CLASH}
              />
            ))}
          </ul>
        </div>
      )}
      {more > 0 && <p className="text-muted">And {plural(more, 'more file')}, not listed.</p>}
      {commits.length > 0 && (
        <div>
          <p className="text-muted">It made {plural(commits.length, 'commit')}:</p>
          <Commits commits={commits} />
        </div>
      )}
      <Skipped skipped={skipped} />
    </>
  );
});
