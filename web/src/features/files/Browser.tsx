import { clsx } from 'clsx';
import { Download, FilePlus, FileUp, FolderOpen, FolderPlus, FolderUp, Upload } from 'lucide-react';
import { type DragEvent, useState } from 'react';
import { stat, storeOf } from '@/api/browse';
import { type Browsed, isLibrary, isVersioned } from '@/api/versions';
import { dropped } from '@/lib/uploads';
import { useFilePicker } from '@/lib/useFilePicker';
import { Uploading, UploadTrouble } from '@/shared/Uploader';
import { useUploads } from '@/shared/useUploads';
import { Button, IconButton } from '@/ui/Button';
import { Menu } from '@/ui/Menu';
import { Empty, Loaded, Loading } from '@/ui/States';
import { DeletedFiles } from './DeletedFiles';
import { Pin } from './Pin';
import { rowAt, Tree } from './Tree';
import type { EntryActions } from './useEntryActions';
import { folderAt, type TreeState } from './useTree';

interface Props {
  folder: Browsed;
  tree: TreeState;
  actions: EntryActions;
  className: string;
}

/** The tree, under the buttons that add to it. Files dropped on a folder's row go into that folder. */
export function Browser({ folder, tree, actions, className }: Props) {
  const uploads = useUploads(storeOf(folder), async (paths) =>
    (await stat(folder, paths)).map(({ path }) => path),
  );
  const [dropInto, setDropInto] = useState<string>();
  const upload: typeof uploads.add = (found, into) => {
    if (into) tree.expand(into);
    uploads.add(found, into);
  };
  const picker = useFilePicker((files) => upload(files, tree.here));

  function drag(event: DragEvent) {
    if (!event.dataTransfer.types.includes('Files')) return;
    event.preventDefault();
    const row = rowAt(tree.rows, event.target);
    const into = row ? folderAt(row) : '';
    setDropInto(event.type === 'dragover' ? into : undefined);
    if (event.type === 'drop') upload(dropped(event.dataTransfer), into);
  }

  const where = tree.here ? ` to ${tree.here}` : '';
  return (
    <div
      role="presentation"
      onDragOver={drag}
      onDragLeave={drag}
      onDrop={drag}
      className={clsx('flex flex-col', dropInto === '' && 'bg-accent/8', className)}
    >
      <div className="flex h-11 shrink-0 items-center border-b pr-3 pl-4">
        <p className="mr-1 truncate font-medium">
          {isVersioned(folder) ? 'All files' : folder.name}
        </p>
        <Pin folder={folder} path="" />
        <span className="grow" />
        <IconButton
          changes
          icon={FilePlus}
          label="New file"
          onClick={() => actions.create(tree.here, false)}
        />
        {!isLibrary(folder) && (
          <IconButton
            changes
            icon={FolderPlus}
            label="New folder"
            onClick={() => actions.create(tree.here, true)}
          />
        )}
        <Menu
          icon={Upload}
          label="Upload"
          items={[
            { label: `Upload files${where}`, icon: FileUp, run: picker.pickFiles },
            { label: `Upload a folder${where}`, icon: FolderUp, run: picker.pickFolder },
          ]}
        />
        <IconButton
          icon={Download}
          label="Download all as a zip"
          onClick={() => actions.download({ path: '', kind: 'folder' })}
        />
        {isVersioned(folder) && <DeletedFiles folder={folder} />}
        {picker.inputs}
      </div>
      <div className="space-y-2 p-3 empty:hidden">
        {uploads.left > 0 && (
          <p role="status" className="flex items-center gap-2 text-muted">
            <Uploading left={uploads.left} />
          </p>
        )}
        <UploadTrouble uploads={uploads} />
        {tree.root?.error && (
          <Loaded query={{ ...tree.root, data: undefined }}>{() => null}</Loaded>
        )}
      </div>
      {tree.root?.isPending && <Loading />}
      {tree.root?.data?.items.length === 0 && (
        <Empty
          icon={FolderOpen}
          title="No files yet"
          action={
            <Button changes icon={FileUp} onClick={picker.pickFiles}>
              Upload files
            </Button>
          }
        >
          {isLibrary(folder)
            ? 'What agents save to library:/ is kept here, with every version and the run that made it. You can drop files here too.'
            : 'Drop files or folders here, or ask the agent to make something.'}
        </Empty>
      )}
      <Tree folder={folder} tree={tree} actions={actions} dropInto={dropInto} />
    </div>
  );
}
