import { useMutation, useQuery } from '@tanstack/react-query';
import { useSyncExternalStore } from 'react';
import { queryClient } from '@/api/client';
import { documentQuery, type Edit, saveDocument, type TextFile } from '@/api/documents';
import { stored, useStored } from '@/lib/stored';
import { offerUndo } from './undo';

const unsavedOf = (key: string) => stored<Edit | null>(`unsaved.${key}`, null);

export function useUnsaved(file: TextFile): Edit | null {
  return useStored(unsavedOf(file.key));
}

/** The place among `files` of the first that has edits which are not saved, or -1. */
export function useFirstUnsaved(files: TextFile[]): number {
  return useSyncExternalStore(unsavedOf('').subscribe, () =>
    files.findIndex(({ key }) => unsavedOf(key).get()),
  );
}

/** Has unsaved texts follow a file, or the folder around it, to its new name. */
export function carryUnsaved(from: TextFile, to: TextFile) {
  for (const item of Object.keys(localStorage)) {
    const [, kind, key] = /\.(unsaved|aside)\.(.*)/s.exec(item) ?? [];
    if (!kind || !key || !`${key}/`.startsWith(`${from.key}/`)) continue;
    const old = stored<unknown>(`${kind}.${key}`, null);
    stored<unknown>(`${kind}.${to.key}${key.slice(from.key.length)}`, null).set(old.get());
    old.set(null);
  }
}

export type Editing = ReturnType<typeof useEditor>;

/** Edits a text file. What is typed stays in the browser, with its version, until it is saved. */
export function useEditor(file: TextFile) {
  const query = useQuery(documentQuery(file));
  const unsaved = unsavedOf(file.key);
  const setAside = stored<string[] | null>(`aside.${file.key}`, null);
  const edit = useStored(unsaved);
  const aside = useStored(setAside) ?? [];
  const current = query.data;

  const save = useMutation({
    mutationFn: (sent: Edit) => saveDocument(file, sent),
    onSuccess({ version }, sent) {
      const typed = unsaved.get();
      unsaved.set(typed && typed.text !== sent.text ? { text: typed.text, version } : null);
    },
  });

  return {
    query,
    save,
    edit,
    /** Texts that gave way to a newer version of the file. */
    aside,
    text: edit?.text ?? current?.text ?? '',
    type(text: string) {
      const version = edit ? edit.version : current?.version;
      const unchanged = text === current?.text && version === current.version;
      unsaved.set(unchanged ? null : { text, version });
    },
    submit() {
      if (edit && !save.isPending) save.mutate(edit);
    },
    /** Starts afresh, in place of a file that cannot be read as text. */
    replace() {
      unsaved.set({ text: '' });
    },
    discard() {
      unsaved.set(null);
      save.reset();
      offerUndo('Discarded your changes', () => unsaved.set(edit));
    },
    async loadNewer() {
      await queryClient.query(documentQuery(file));
      if (edit?.text) setAside.set([...aside, edit.text]);
      unsaved.set(null);
      save.reset();
    },
    dropAside(index: number) {
      setAside.set(aside.length > 1 ? aside.toSpliced(index, 1) : null);
      offerUndo('Discarded your text', () => setAside.set(aside));
    },
  };
}
