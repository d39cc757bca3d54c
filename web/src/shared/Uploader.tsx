import { clsx } from 'clsx';
import { FileUp, FolderUp } from 'lucide-react';
import { useRef, useState } from 'react';
import { queryClient } from '@/api/client';
import { filesQuery, type FileStore, MAX_FILE_BYTES } from '@/api/files';
import { formatBytes, plural } from '@/lib/format';
import { dropped, picked, type Upload } from '@/lib/uploads';
import { useFileDrop } from '@/lib/useFileDrop';
import { Button } from '@/ui/Button';
import { Dialog } from '@/ui/Dialog';
import { Notice } from '@/ui/Notice';
import { Spinner } from '@/ui/Spinner';
import { useAction } from './useAction';
import { useUploads } from './useUploads';

/** How many names a message lists before it only counts. */
const MOST_NAMED = 5;

/** Takes files and folders, dropped anywhere in the window or picked. It asks before replacing. */
export function Uploader({ store }: { store: FileStore }) {
  const uploads = useUploads(store);
  const [clashing, setClashing] = useState<Upload[]>([]);
  const add = useAction(async (found: Upload[] | Promise<Upload[]>) => {
    const [files, there] = await Promise.all([found, queryClient.query(filesQuery(store))]);
    const taken = new Set(there.map(({ path }) => path.normalize()));
    const clashes = ({ path }: Upload) => taken.has(path.normalize());
    uploads.send(files.filter((file) => !clashes(file)));
    setClashing((before) => [...before, ...files.filter(clashes)]);
  });
  const dragging = useFileDrop((transfer) => add.mutate(dropped(transfer)));
  const keep = () => setClashing([]);

  return (
    <>
      <div
        className={clsx(
          'flex flex-wrap items-center gap-2 rounded-xl border border-dashed p-4',
          dragging ? 'border-accent bg-accent/8' : 'border-edge',
        )}
      >
        <p role="status" className="flex grow basis-56 items-center gap-2 text-muted">
          {uploads.left > 0 ? (
            <>
              <Spinner /> Uploading, {plural(uploads.left, 'file')} to go…
            </>
          ) : (
            `Drop files or folders here, up to ${formatBytes(MAX_FILE_BYTES)} a file.`
          )}
        </p>
        <Pick onPick={add.mutate} />
        <Pick onPick={add.mutate} folder />
      </div>
      {uploads.failures.length > 0 && (
        <Notice tone="bad" action={<Button onClick={uploads.dismiss}>Dismiss</Button>}>
          <p className="font-medium">Could not upload {plural(uploads.failures.length, 'file')}.</p>
          <Names names={uploads.failures} />
        </Notice>
      )}
      {clashing.length > 0 && (
        <Dialog title={`Replace ${plural(clashing.length, 'file')}?`} onClose={keep}>
          <p className="mb-2 text-muted">These names are taken already.</p>
          <Names names={clashing.map(({ path }) => path)} />
          <div className="mt-5 flex justify-end gap-2">
            <Button onClick={keep}>Keep what is there</Button>
            <Button
              look="primary"
              onClick={() => {
                uploads.send(clashing);
                keep();
              }}
            >
              Replace
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}

function Names({ names }: { names: string[] }) {
  return (
    <ul className="wrap-anywhere">
      {names.slice(0, MOST_NAMED).map((name, index) => (
        <li key={index}>{name}</li>
      ))}
      {names.length > MOST_NAMED && <li>and {names.length - MOST_NAMED} more</li>}
    </ul>
  );
}

function Pick({ folder, onPick }: { folder?: boolean; onPick: (files: Upload[]) => void }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <input
        ref={input}
        type="file"
        multiple
        hidden
        {...(folder && { webkitdirectory: '' })}
        onChange={({ target }) => {
          onPick(picked(target.files ?? []));
          target.value = '';
        }}
      />
      <Button icon={folder ? FolderUp : FileUp} onClick={() => input.current?.click()}>
        {folder ? 'Add a folder' : 'Add files'}
      </Button>
    </>
  );
}
