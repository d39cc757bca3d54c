import { clsx } from 'clsx';
import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Difference } from '@/api/drive';
import { Badge } from '@/ui/Badge';
import { FilePath } from './ChangesParts';
import { type DiffLine, parseDiff } from './diff';
import { DiffCounts, DiffLines } from './DiffView';

type Changed = Difference & { path: string };

/** Diffs are open at first while they total no more lines than this. A closed one is not drawn. */
const OPEN_LINES = 400;

/** With more files than this, the list of them says more than the first few diffs. */
const OPEN_FILES = 20;

export function withLines<File extends Changed>(files: File[]) {
  let room = files.length > OPEN_FILES ? -1 : OPEN_LINES;
  return files.map((file) => {
    const lines = parseDiff(file.diff ?? '').filter(({ kind }) => kind !== 'file');
    const openAtFirst = file.change !== 'deleted' && lines.length <= room;
    if (openAtFirst) room -= lines.length;
    return { file, lines, openAtFirst };
  });
}

interface Props {
  file: Changed;
  lines: DiffLine[];
  openAtFirst: boolean;
  /** Stands before its name, such as a checkbox. */
  control?: ReactNode;
  mark?: ReactNode;
  /** Takes the place of its lines. */
  children?: ReactNode;
}

/** An item of a list of changed files, which opens to its diff. */
export function FileDiff({ file, lines, openAtFirst, control, mark, children }: Props) {
  const [open, setOpen] = useState(openAtFirst);
  return (
    <li>
      <div className="sticky top-0 flex h-9 items-center border-b bg-sunken hover:bg-canvas">
        {control}
        <button
          type="button"
          aria-expanded={open}
          className="flex h-full min-w-0 grow items-center gap-2 pr-4 pl-3 text-xs -outline-offset-2"
          onClick={() => setOpen(!open)}
        >
          <ChevronRight className={clsx('size-3.5 text-muted', open && 'rotate-90')} />
          <FilePath path={file.path} />
          {file.change !== 'modified' && (
            <Badge>{file.change === 'added' ? 'New' : 'Deleted'}</Badge>
          )}
          <span className="ml-auto flex shrink-0 gap-2">
            {mark}
            <DiffCounts lines={lines} />
          </span>
        </button>
      </div>
      {open && (
        <div className="border-b">
          {children ?? (lines.length > 0 && <DiffLines lines={lines} wrap />)}
          {(lines.length === 0 || file.note) && (
            <p className="px-4 py-2.5 text-muted first-letter:uppercase">
              {file.note ?? 'No lines to show.'}
            </p>
          )}
        </div>
      )}
    </li>
  );
}
