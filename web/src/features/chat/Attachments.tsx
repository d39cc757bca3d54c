import { useQuery } from '@tanstack/react-query';
import { clsx } from 'clsx';
import { FileText } from 'lucide-react';
import { blobQuery } from '@/api/attachments';
import { queryClient } from '@/api/client';
import type { Attachment } from '@/api/types';
import { download } from '@/lib/download';
import { formatBytes } from '@/lib/format';
import { useBlobSource } from '@/lib/useBlobSource';
import { useAction } from '@/shared/useAction';
import { useOpenChat } from './context';

/** An object URL has this page's origin, so only types that cannot hold a script are shown. */
const SAFE_IMAGES = new Set(['image/png', 'image/jpeg', 'image/gif', 'image/webp']);

interface ImageProps extends Pick<Attachment, 'id' | 'name' | 'mediaType'> {
  /** It must set a height, so that nothing moves when the image arrives. */
  className: string;
}

export function StoredImage({ id, name, mediaType, className }: ImageProps) {
  const { chatId } = useOpenChat();
  const { data } = useQuery({ ...blobQuery(chatId, id), enabled: SAFE_IMAGES.has(mediaType) });
  const show = useBlobSource(data, SAFE_IMAGES.has(mediaType) ? mediaType : undefined);
  return (
    <img
      ref={show}
      alt={name}
      className={clsx('max-w-full min-w-12 rounded-lg border object-scale-down', className)}
    />
  );
}

interface TileProps {
  attachment: Pick<Attachment, 'id' | 'name' | 'mediaType'> & { size?: number };
  small?: boolean;
}

/** An attached image or file. A click downloads it. */
export function AttachmentTile({ attachment, small }: TileProps) {
  const { chatId } = useOpenChat();
  const { id, name, mediaType, size } = attachment;
  const save = useAction(async () =>
    download(name, await queryClient.query(blobQuery(chatId, id))),
  );
  return (
    <button
      type="button"
      title={`Download ${name}`}
      className="block max-w-full rounded-lg"
      onClick={() => save.mutate()}
    >
      {SAFE_IMAGES.has(mediaType) ? (
        <StoredImage {...attachment} className={small ? 'h-12' : 'h-36'} />
      ) : (
        <span className="flex h-12 max-w-56 items-center gap-2.5 rounded-lg border bg-sunken px-3 text-left">
          <FileText className="text-muted" />
          <span className="min-w-0 text-xs">
            <span className="block truncate font-medium">{name}</span>
            <span className="text-muted">
              {size === undefined ? 'Shown to the model' : formatBytes(size)}
            </span>
          </span>
        </span>
      )}
    </button>
  );
}
