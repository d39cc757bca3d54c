import { clsx } from 'clsx';
import { useEffect, useRef } from 'react';
import { driveOf } from '@/api/drive';
import type { Browsed } from '@/api/versions';
import type { Folder } from '@/api/folders';
import { useMe } from '@/api/session';
import { Browser } from './Browser';
import { FileView } from './FileView';
import { useEntryActions } from './useEntryActions';
import { useOpenFile } from './useOpenFile';
import { useTree } from './useTree';

/** The files of a chat's project or home. */
export function FilesPanel({ folder }: { folder: Folder }) {
  const { orgId } = useMe();
  return <Files folder={folder.agent?.home === 'drive' ? driveOf(orgId) : folder} />;
}

/** A folder's tree and the open file: side by side, or the file on top where both do not fit. */
export function Files({ folder }: { folder: Browsed }) {
  const { file } = useOpenFile();
  const tree = useTree(folder, file);
  const actions = useEntryActions(folder, tree);
  const panel = useRef<HTMLDivElement>(null);

  // Opening a file can hide the tree, and closing one removes its view. Either may hold the focus.
  const shown = useRef(file);
  useEffect(() => {
    if (shown.current === file) return;
    shown.current = file;
    const focused = document.activeElement;
    if (focused !== document.body && focused?.checkVisibility({ visibilityProperty: true })) return;
    panel.current?.querySelector<HTMLElement>(file ? '[data-file]' : '[role=tree]')?.focus();
  }, [file]);

  return (
    <div ref={panel} className="@container min-h-0 grow">
      <div className="relative flex h-full">
        <Browser
          folder={folder}
          tree={tree}
          actions={actions}
          className={clsx(
            file
              ? 'w-64 shrink-0 border-r @max-3xl:invisible @max-3xl:absolute @max-3xl:inset-y-0'
              : 'min-w-0 grow',
          )}
        />
        {file && <FileView key={file} folder={folder} path={file} actions={actions} />}
      </div>
      {actions.dialog}
    </div>
  );
}
