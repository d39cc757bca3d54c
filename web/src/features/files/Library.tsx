import { useMemo } from 'react';
import { libraryOf } from '@/api/library';
import type { Project } from '@/api/types';
import type { Browsed } from '@/api/versions';
import { Files } from './FilesPanel';
import { FileView } from './FileView';
import { useEntryActions } from './useEntryActions';
import { useTree } from './useTree';

export function Library({ project: { id } }: { project: Project }) {
  return <Files folder={useMemo(() => libraryOf(id), [id])} />;
}

/** A file with no tree beside it, for a page that lists the files itself. */
export function LoneFile({ folder, path }: { folder: Browsed; path: string }) {
  const actions = useEntryActions(folder, useTree(folder, undefined));
  return (
    <>
      <FileView key={path} folder={folder} path={path} actions={actions} />
      {actions.dialog}
    </>
  );
}
