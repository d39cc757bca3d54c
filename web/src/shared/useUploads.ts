import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { type FileStore, refreshFiles, uploadFile } from '@/api/files';
import type { Upload } from '@/lib/uploads';

/** Sends batches of files in turn. One that fails is named, and does not stop the rest. */
export function useUploads(store: FileStore) {
  const [left, setLeft] = useState(0);
  const [failures, setFailures] = useState<string[]>([]);
  const fail = (path: string, why: string) =>
    setFailures((before) => [...before, why.startsWith(path) ? why : `${path}: ${why}`]);
  const { mutate } = useMutation({
    scope: { id: `files.${store.key}` },
    async mutationFn(uploads: Upload[]) {
      for (const { path, file } of uploads) {
        await uploadFile(store, path, file).catch((error: unknown) =>
          fail(path, (error as Error).message),
        );
        setLeft((count) => count - 1);
      }
      await refreshFiles();
    },
  });
  return {
    left,
    failures,
    dismiss: () => setFailures([]),
    send(all: Upload[]) {
      // A folder's hidden files tend to be secrets, or git's own. One picked by itself is meant.
      const hidden = ({ path }: Upload) => /^.*?\/\.[^/]*/.exec(path)?.[0];
      for (const path of new Set(all.map(hidden))) if (path) fail(path, 'hidden, so left out.');
      const uploads = all.filter((upload) => !hidden(upload));
      setLeft((count) => count + uploads.length);
      mutate(uploads);
    },
  };
}
