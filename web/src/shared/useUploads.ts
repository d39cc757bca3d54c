import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { type FileStore, refreshFiles, uploadFile } from '@/api/files';
import type { Upload } from '@/lib/uploads';

/** Sends batches of files in turn. One that fails is named, and does not stop the rest. */
export function useUploads(store: FileStore) {
  const [left, setLeft] = useState(0);
  const [failures, setFailures] = useState<string[]>([]);
  const { mutate } = useMutation({
    scope: { id: `files.${store.key}` },
    async mutationFn(uploads: Upload[]) {
      for (const { path, file } of uploads) {
        await uploadFile(store, path, file).catch((error: unknown) =>
          setFailures((before) => [...before, `${path}: ${(error as Error).message}`]),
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
    send(uploads: Upload[]) {
      setLeft((count) => count + uploads.length);
      mutate(uploads);
    },
  };
}
