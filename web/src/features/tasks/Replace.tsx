import { FileUp, Paperclip } from 'lucide-react';
import { useRef } from 'react';
import { toast } from 'sonner';
import { stat } from '@/api/browse';
import { refreshFiles, uploadFile } from '@/api/files';
import type { Versioned } from '@/api/versions';
import { nameOf } from '@/lib/paths';
import { useFilePicker } from '@/lib/useFilePicker';
import { UploadTrouble } from '@/shared/Uploader';
import { useAction } from '@/shared/useAction';
import { useUploads } from '@/shared/useUploads';
import { Button, IconButton } from '@/ui/Button';

/** Puts a file from the person's machine in the place of a save, under the save's name. */
export function Replace({ library, path }: { library: Versioned; path: string }) {
  const input = useRef<HTMLInputElement>(null);
  const replace = useAction(async (file: File) => {
    await uploadFile(library.store, path, file);
    await refreshFiles();
    toast(`Replaced “${nameOf(path)}”. Its history keeps the earlier version.`);
  });
  return (
    <>
      <IconButton
        changes
        icon={FileUp}
        label={`Replace ${path}`}
        disabled={replace.isPending}
        className="relative"
        onClick={() => input.current?.click()}
      />
      <input
        ref={input}
        type="file"
        hidden
        onChange={({ target }) => {
          if (target.files?.[0]) replace.mutate(target.files[0]);
          target.value = '';
        }}
      />
    </>
  );
}

export function AddFiles({ library }: { library: Versioned }) {
  const uploads = useUploads(library.store, async (paths) =>
    (await stat(library, paths)).map(({ path }) => path),
  );
  const picker = useFilePicker((files) => uploads.add(files));
  return (
    <div className="space-y-2">
      <Button
        changes
        look="quiet"
        icon={Paperclip}
        busy={uploads.left > 0}
        className="-ml-2 px-2!"
        onClick={picker.pickFiles}
      >
        Add a file to hand on
      </Button>
      {picker.inputs}
      <UploadTrouble uploads={uploads} />
    </div>
  );
}
