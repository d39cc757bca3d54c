import { useInfiniteQuery } from '@tanstack/react-query';
import { ArchiveRestore } from 'lucide-react';
import { useState } from 'react';
import { deletedFilesQuery, type Versioned } from '@/api/versions';
import { IconButton } from '@/ui/Button';
import { Dialog } from '@/ui/Dialog';
import { Empty, Loaded, ShowMore } from '@/ui/States';
import { Restore, VersionLabel } from './History';
import { useOpenFile } from './useOpenFile';

/** A button that lists the files that were deleted. */
export function DeletedFiles({ folder }: { folder: Versioned }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <IconButton icon={ArchiveRestore} label="Deleted files" onClick={() => setOpen(true)} />
      {isOpen && <List folder={folder} onClose={() => setOpen(false)} />}
    </>
  );
}

function List({ folder, onClose }: { folder: Versioned; onClose: () => void }) {
  const query = useInfiniteQuery(deletedFilesQuery(folder.id));
  const { open } = useOpenFile();
  function show(path: string) {
    onClose();
    open(path);
  }
  return (
    <Dialog title="Deleted files" onClose={onClose}>
      <Loaded query={query}>
        {(versions) =>
          versions.length === 0 ? (
            <Empty icon={ArchiveRestore} title="Nothing was deleted">
              A deleted file can be restored here{folder.kind === 'drive' && ' for 90 days'}.
            </Empty>
          ) : (
            <ul className="divide-y overflow-hidden rounded-xl border">
              {versions.map((version) => (
                <li key={version.id} className="flex items-center pr-2">
                  <button
                    type="button"
                    onClick={() => show(version.path.slice(1))}
                    className="flex min-w-0 grow px-4 py-2.5 text-left -outline-offset-2"
                  >
                    <VersionLabel title={version.path.slice(1)} version={version} />
                  </button>
                  <Restore folder={folder} version={version} />
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
      <ShowMore query={query} />
    </Dialog>
  );
}
