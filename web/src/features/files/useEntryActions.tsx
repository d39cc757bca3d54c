import { Download, FilePlus, FolderPlus, Pencil, Trash2 } from 'lucide-react';
import { type ComponentProps, useState } from 'react';
import { toast } from 'sonner';
import { createEntry, type Entry, moveEntry, readZip, storeOf } from '@/api/browse';
import { folderText } from '@/api/documents';
import { readFile, removeFile } from '@/api/files';
import { type Browsed, isLibrary, isVersioned } from '@/api/versions';
import { restore } from '@/api/trash';
import { download as save } from '@/lib/download';
import { isWithin, nameOf } from '@/lib/paths';
import { usePublish } from '@/shared/usePublish';
import { offerUndo } from '@/shared/undo';
import { useAction } from '@/shared/useAction';
import { carryUnsaved } from '@/shared/useEditor';
import type { MenuItem } from '@/ui/Menu';
import { imageTypeOf } from './formats';
import { PathDialog } from './PathDialog';
import { useOpenFile } from './useOpenFile';
import type { TreeState } from './useTree';

/** A download that is quicker than this needs no word. */
const QUIET_MS = 500;

interface Target {
  path: string;
  kind: Entry['kind'];
}

export type EntryActions = ReturnType<typeof useEntryActions>;

/** What a person can do with a file or a folder. `dialog` must be drawn. */
export function useEntryActions(folder: Browsed, tree: TreeState) {
  const { file, open } = useOpenFile();
  const publish = usePublish();
  const [asking, ask] = useState<Omit<ComponentProps<typeof PathDialog>, 'onClose'>>();

  const { mutate: download } = useAction(async ({ path, kind }: Target) => {
    const name = kind === 'folder' ? `${nameOf(path) || folder.name}.zip` : nameOf(path);
    const id = `download.${path}`;
    const timer = setTimeout(
      () => toast(`Downloading “${name}”…`, { id, duration: Infinity }),
      QUIET_MS,
    );
    try {
      save(
        name,
        await (kind === 'folder' ? readZip(folder, path) : readFile(storeOf(folder), path)),
      );
    } finally {
      clearTimeout(timer);
      toast.dismiss(id);
    }
  });

  const { mutate: remove } = useAction(async (path: string) => {
    const { id } = await removeFile(storeOf(folder), path);
    tree.collapse(path);
    if (file && isWithin(file, path)) open();
    offerUndo(`Moved “${nameOf(path)}” to the trash`, () => restore(id));
  });

  function create(within: string, isFolder: boolean) {
    ask({
      title: isFolder ? 'New folder' : 'New file',
      action: 'Create',
      path: within && `${within}/`,
      async submit(path) {
        await createEntry(folder, path, isFolder);
        tree.reveal(path);
        if (!isFolder) open(path);
      },
    });
  }

  function rename(from: string) {
    ask({
      title: 'Rename or move',
      action: 'Rename',
      path: from,
      async submit(to) {
        if (to === from) return;
        await moveEntry(folder, from, to);
        carryUnsaved(folderText(folder.id, from), folderText(folder.id, to));
        tree.collapse(from);
        tree.reveal(to);
        if (file && isWithin(file, from)) open(to + file.slice(from.length));
      },
    });
  }

  function menu({ path, kind }: Target): MenuItem[] {
    const byKind = {
      folder: [
        { label: 'New file', icon: FilePlus, run: () => create(path, false) },
        // In a Library a folder comes with its first file.
        ...(isLibrary(folder)
          ? []
          : [{ label: 'New folder', icon: FolderPlus, run: () => create(path, true) }]),
        {
          label: 'Download as a zip',
          icon: Download,
          harmless: true,
          run: () => download({ path, kind }),
        },
      ],
      file: [
        { label: 'Download', icon: Download, harmless: true, run: () => download({ path, kind }) },
        ...(imageTypeOf(path) && !isVersioned(folder)
          ? publish.items({ folder: folder.id, file: path })
          : []),
      ],
      link: [],
      special: [],
    };
    return [
      ...byKind[kind],
      { label: 'Rename or move', icon: Pencil, run: () => rename(path) },
      { label: 'Delete', icon: Trash2, run: () => remove(path) },
    ];
  }

  const dialog = asking ? (
    <PathDialog {...asking} onClose={() => ask(undefined)} />
  ) : (
    publish.dialog
  );
  return { create, rename, remove, download, menu, dialog };
}
