import { useInfiniteQuery } from '@tanstack/react-query';
import { clsx } from 'clsx';
import { useMemo } from 'react';
import {
  type Conflict,
  type Keep,
  type Proposal,
  type ProposalFile,
  proposalFilesQuery,
} from '@/api/proposals';
import { plural } from '@/lib/format';
import { Choice } from '@/ui/Choice';
import { Folded } from '@/ui/Folded';
import { Loaded, ShowMore } from '@/ui/States';
import { FilePath } from './ChangesParts';
import { parseDiff } from './diff';
import { DifferenceView } from './DifferenceView';
import { DiffLines } from './DiffView';
import { FileDiff, withLines } from './FileDiff';
import { hunksOf, type Picks } from './proposal';

const BOX = 'size-4 shrink-0 accent-accent';

const KEPT: Record<Keep, string> = {
  folder: 'Keep the folder’s',
  proposal: 'Take the proposal’s',
  both: 'Both, with markers',
};

interface Picking {
  picks: Picks;
  conflicts: Conflict[];
  /** Without it, what was picked is only shown. */
  onPick?: (path: string, to?: Keep | string[]) => void;
}

export function ProposalConflicts({ picks, conflicts, onPick }: Picking) {
  if (conflicts.length === 0) return null;
  return (
    <div
      role="group"
      aria-label="Conflicts"
      className="overflow-hidden rounded-xl border border-warn/25"
    >
      <p className="bg-warn-soft px-4 py-2.5">
        <span className="font-medium">{plural(conflicts.length, 'conflict')} with the folder.</span>{' '}
        Nothing is written until each is settled.
      </p>
      {conflicts.map(({ path, why, offers, meanwhile }) => (
        <div key={path} className="space-y-2 border-t px-4 py-3">
          <FilePath path={path} />
          <p className="text-muted">{why}</p>
          {meanwhile && (
            <Folded title="What changed in the folder">
              <div className="overflow-hidden rounded-lg border">
                <DifferenceView {...meanwhile} />
              </div>
            </Folded>
          )}
          {onPick && (
            <Choice<Keep | ''>
              label={`What to keep of ${path}`}
              className="sm:grid-cols-3"
              options={offers.map((value) => ({ value, label: KEPT[value] }))}
              value={picks.keep.get(path) ?? ''}
              onChange={(keep) => onPick(path, keep || undefined)}
            />
          )}
        </div>
      ))}
    </div>
  );
}

export function ProposalFiles({
  proposal,
  isBrief,
  ...picking
}: Picking & { proposal: Proposal; isBrief?: boolean }) {
  const query = useInfiniteQuery(proposalFilesQuery(proposal));
  const entries = useMemo(() => query.data && withLines(query.data), [query.data]);
  const only = proposal.accepted?.only;
  if (proposal.files === 0) return null;
  return (
    <Loaded query={{ ...query, data: entries }}>
      {(entries) => (
        <div className="space-y-2">
          <div className="overflow-clip rounded-xl border">
            <ul aria-label="Changed files" className="-mb-px">
              {entries.map((entry) => (
                <File
                  key={entry.file.path}
                  {...entry}
                  {...picking}
                  openAtFirst={entry.openAtFirst && !isBrief}
                  isNamed={only?.includes(entry.file.path) ?? true}
                />
              ))}
            </ul>
          </div>
          <ShowMore query={query} />
        </div>
      )}
    </Loaded>
  );
}

type Entry = ReturnType<typeof withLines<ProposalFile>>[number];

function File({
  picks,
  conflicts,
  onPick,
  isNamed,
  ...entry
}: Entry & Picking & { isNamed: boolean }) {
  const { path, diff, change } = entry.file;
  const isTaken = isNamed && picks.keep.get(path) !== 'folder';
  const conflicting = conflicts.some((conflict) => conflict.path === path);
  const pick = conflicting ? undefined : onPick;
  const hunks = useMemo(
    () =>
      hunksOf(diff ?? '').map((text) => ({
        header: text.slice(0, text.indexOf('\n')),
        lines: parseDiff(text),
      })),
    [diff],
  );
  const some = picks.hunks.get(path);
  const taken = isTaken ? (some ?? hunks.map(({ header }) => header)) : [];
  const toggle = (header: string) => {
    const next = taken.includes(header)
      ? taken.filter((other) => other !== header)
      : [...taken, header];
    pick?.(path, next.length === 0 ? 'folder' : next.length === hunks.length ? undefined : next);
  };
  // The hunks that a long diff leaves out could not be picked, and would be lost.
  const isWhole = !entry.lines.some(({ kind }) => kind === 'omission');
  const byHunk = change === 'modified' && isWhole && hunks.length > 1 && !!(pick ?? some);
  const remark = !isTaken ? 'Left out' : some && `${some.length} of ${hunks.length} parts`;
  return (
    <FileDiff
      {...entry}
      mark={
        conflicting ? (
          <span className="text-warn">Conflict</span>
        ) : (
          <span className="text-muted">{remark}</span>
        )
      }
      control={
        onPick && (
          <input
            type="checkbox"
            aria-label={`Accept ${path}`}
            className={clsx(BOX, 'ml-3')}
            ref={(box) => {
              if (box) box.indeterminate = !!some;
            }}
            checked={isTaken}
            disabled={conflicting}
            onChange={() => onPick(path, isTaken ? 'folder' : undefined)}
          />
        )
      }
    >
      {byHunk
        ? hunks.map(({ header, lines }, index) => (
            <div key={header} className="not-first:border-t">
              <label className="flex h-8 items-center gap-2 px-3 text-xs text-muted">
                <input
                  type="checkbox"
                  aria-label={`Part ${index + 1} of ${path}`}
                  className={BOX}
                  checked={taken.includes(header)}
                  disabled={!pick}
                  onChange={() => toggle(header)}
                />
                Part {index + 1}
              </label>
              <DiffLines lines={lines} wrap />
            </div>
          ))
        : undefined}
    </FileDiff>
  );
}
