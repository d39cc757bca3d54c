import { useMutation, useQuery } from '@tanstack/react-query';
import { hasCode } from '@/api/client';
import { changesQuery, type RunChanges, runQuery } from '@/api/runs';
import type { Chat } from '@/api/types';
import { plural } from '@/lib/format';
import { Dialog } from '@/ui/Dialog';
import { Form } from '@/ui/Form';
import { Notice } from '@/ui/Notice';
import { Scroller } from '@/ui/Scroller';
import { Loaded } from '@/ui/States';
import { Commits, FilePath, Skipped } from '@/shared/ChangesParts';
import { redo, useUndo } from './useUndo';

/** What will happen to a file, by what the run did to it. */
const OUTCOMES = { added: 'Remove', modified: 'Revert', deleted: 'Restore' };

interface Props {
  verb: 'Undo' | 'Redo';
  chat: Chat;
  runId: string;
  onClose: () => void;
}

/** Says what will happen, and agrees to no kind of consequence that it has not shown. */
export function UndoDialog({ verb, chat, runId, onClose }: Props) {
  const query = useQuery(changesQuery(runId));
  const run = useQuery(runQuery(runId)).data;
  const { undo, canRewind, ready } = useUndo(chat, runId);
  const undoing = verb === 'Undo';
  const apply = useMutation({
    mutationFn: (how: Parameters<typeof undo>[0]) =>
      undoing ? undo(how) : redo(runId, how.skipClashes),
    onSuccess: onClose,
    // The files may have changed since they were listed.
    onError: () => query.refetch(),
  });
  return (
    <Dialog title={`${verb} this run?`} onClose={onClose}>
      <Loaded query={{ ...query, data: ready ? query.data : undefined }}>
        {({ files, more, commits, skipped, copyIsGone }) => {
          const clashes = files.filter(({ clash }) => clash);
          const clean = files.filter(({ clash }) => !clash);
          // Clashes among the files beyond the list show only when the server refuses.
          const skipClashes =
            copyIsGone || clashes.length > 0 || (more > 0 && hasCode(apply.error, 'clash'));
          const despiteCommits = commits.length > 0;
          const count = clean.length + more;
          return (
            <Form
              action={skipClashes && count > 0 ? `${verb} the rest` : verb}
              state={apply}
              onCancel={onClose}
              onSubmit={(field) =>
                apply.mutate({ rewind: !!field('rewind'), skipClashes, despiteCommits })
              }
            >
              {undoing && despiteCommits && (
                <Notice tone="warn">
                  <p className="font-medium">This run made {plural(commits.length, 'commit')}.</p>
                  <p>Commits stay in git. What is taken back shows as uncommitted changes.</p>
                  <Commits commits={commits} />
                </Notice>
              )}
              {clashes.length > 0 && (
                <Notice tone="warn">
                  <p className="font-medium">
                    {plural(clashes.length, 'file')} cannot be {undoing ? 'undone' : 'redone'}{' '}
                    cleanly.
                  </p>
                  <p>
                    {copyIsGone
                      ? 'The run’s private copy is gone. If its proposal was accepted, undo that.'
                      : `${clashes.length === 1 ? 'It is' : 'They are'} left alone, so that no other work is lost.`}
                  </p>
                  <Scroller label="Clashes" className="mt-1 max-h-28">
                    <ul className="font-mono text-xs/5">
                      {clashes.map(({ path }) => (
                        <li key={path}>{path}</li>
                      ))}
                    </ul>
                  </Scroller>
                </Notice>
              )}
              {count === 0 ? (
                <p>No file will change.</p>
              ) : undoing ? (
                <TakenBack files={clean} more={more} />
              ) : (
                <p>Puts back the rest of what was undone.</p>
              )}
              {undoing && (run?.remembered ?? run?.selects) && (
                <p>What it added to memory is retired, and what it retired comes back.</p>
              )}
              {undoing && <Skipped skipped={skipped} />}
              {undoing && canRewind && (
                <label className="grid cursor-pointer grid-cols-[auto_1fr] gap-x-2.5 font-medium">
                  <input type="checkbox" name="rewind" className="mt-0.5 size-4 accent-accent" />
                  Rewind the chat too
                  <span className="col-start-2 font-normal text-muted">
                    This run and later ones leave the chat, and your message returns to the
                    composer. Later runs’ changes stay.
                  </span>
                </label>
              )}
            </Form>
          );
        }}
      </Loaded>
    </Dialog>
  );
}

function TakenBack({ files, more }: Pick<RunChanges, 'files' | 'more'>) {
  return (
    <div className="space-y-2">
      <p>
        Takes back the run’s changes to {plural(files.length + more, 'file')}. Changes made since
        are kept.
      </p>
      <Scroller label="Files" className="max-h-44 rounded-lg border bg-sunken">
        <ul className="px-3 py-1.5 text-xs/6">
          {files.map(({ path, change }) => (
            <li key={path} className="flex gap-2">
              <span className="w-14 shrink-0 text-muted">{OUTCOMES[change]}</span>{' '}
              <FilePath path={path} />
            </li>
          ))}
          {more > 0 && <li className="text-muted">and {plural(more, 'more file')}</li>}
        </ul>
      </Scroller>
    </div>
  );
}
