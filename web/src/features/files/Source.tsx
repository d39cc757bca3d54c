import { lazy, useEffect, useEffectEvent } from 'react';
import type { Stat } from '@/api/browse';
import { hasCode } from '@/api/client';
import { folderText } from '@/api/documents';
import { type Browsed, isVersioned } from '@/api/versions';
import { SaveControls, SaveTrouble } from '@/shared/Editor';
import { useEditor } from '@/shared/useEditor';
import { Notice } from '@/ui/Notice';
import { Loaded } from '@/ui/States';
import { Unshown } from './Unshown';

const CodeEditor = lazy(() => import('./CodeEditor'));

/** A file's text, to edit. `stat` is absent if the file has gone and only the edits are left. */
export function Source({ folder, path, stat }: { folder: Browsed; path: string; stat?: Stat }) {
  const editor = useEditor(folderText(folder.id, path));
  const { query, edit, save } = editor;

  const { refetch } = query;
  useEffect(() => void refetch(), [refetch, stat?.version]);

  // Also from a button of the panel, where the browser would offer to save the page.
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (!(event.ctrlKey || event.metaKey) || event.key !== 's') return;
    event.preventDefault();
    editor.submit();
  });
  useEffect(() => {
    window.addEventListener('keydown', onKey);
    return () => window.removeEventListener('keydown', onKey);
  }, []);

  if (!edit && query.error && hasCode(query.error, 'bad-file')) {
    return <Unshown why={query.error.message.replace(`${path}: is`, 'It is')} />;
  }
  if (!edit && !query.data) return <Loaded query={query}>{() => null}</Loaded>;

  const isBehind = edit && query.data && edit.version !== query.data.version && !save.isPending;
  return (
    <>
      <CodeEditor path={path} text={editor.text} onChange={(text) => editor.type(text)} />
      <div className="max-h-1/2 shrink-0 space-y-2 overflow-y-auto border-t p-2 empty:hidden">
        {isBehind && (
          <Notice tone="warn">
            {stat
              ? 'This file has changed since you began to edit it. Saving asks which version to keep.'
              : 'This file was moved or deleted while you edited it. Saving can bring it back.'}
          </Notice>
        )}
        <SaveTrouble editor={editor} hasVersions={isVersioned(folder)} />
      </div>
      <div className="flex shrink-0 border-t bg-sunken p-2">
        <SaveControls editor={editor} />
      </div>
    </>
  );
}
