import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { clsx } from 'clsx';
import { Download, Trash2, X } from 'lucide-react';
import { queryClient } from '@/api/client';
import { removeFile } from '@/api/files';
import { type GalleryItem, galleryItemQuery, madeFileQuery } from '@/api/media';
import { restore } from '@/api/trash';
import { download } from '@/lib/download';
import { formatBytes } from '@/lib/format';
import { nameOf } from '@/lib/paths';
import { toChat } from '@/shared/links';
import { MadeMedia } from '@/shared/MadeMedia';
import { usePublish } from '@/shared/usePublish';
import { offerUndo } from '@/shared/undo';
import { useAction } from '@/shared/useAction';
import { Ago } from '@/ui/Ago';
import { Button, IconButton } from '@/ui/Button';
import { CENTRED, Modal } from '@/ui/Dialog';
import { Scroller } from '@/ui/Scroller';
import { Loaded } from '@/ui/States';
import { fileOf, storeOf } from './file';

export function Viewer(props: { project: string; id: string; onClose: () => void }) {
  const { project, id, onClose } = props;
  const query = useQuery(galleryItemQuery(project, id));
  const title = query.data?.path ?? 'Gallery';
  return (
    <Modal title={title} onClose={onClose} className={clsx(CENTRED, 'max-w-3xl! space-y-4 p-5')}>
      <div className="flex items-center justify-between gap-3">
        <p aria-hidden className="truncate text-base font-semibold">
          {title}
        </p>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </div>
      <Loaded query={query}>{(item) => <Details item={item} onGone={onClose} />}</Loaded>
    </Modal>
  );
}

function Details({ item, onGone }: { item: GalleryItem; onGone: () => void }) {
  const name = nameOf(item.path);
  const publish = usePublish();
  const save = useAction(async () =>
    download(name, await queryClient.query(madeFileQuery(fileOf(item)))),
  );
  const remove = useAction(async () => {
    const { id } = await removeFile(storeOf(item), item.path);
    onGone();
    offerUndo(`Moved “${name}” to the trash`, () => restore(id));
  });
  return (
    <>
      <MadeMedia
        file={fileOf(item)}
        label={item.prompt}
        className="h-[min(46dvh,85vw)] w-full rounded-xl bg-sunken object-contain"
      />
      <div className="space-y-1">
        <Scroller label="Prompt" className="max-h-28 wrap-anywhere whitespace-pre-wrap">
          {item.prompt}
        </Scroller>
        <p className="text-xs wrap-anywhere text-muted">
          {item.model} · {formatBytes(item.size)} · <Ago time={item.createdAt} />
        </p>
      </div>
      <div className="flex flex-wrap items-center justify-end gap-2">
        {item.chatId && (
          <Link {...toChat(item.chatId)} className="mr-auto link">
            Open the chat
          </Link>
        )}
        <Button changes icon={Trash2} busy={remove.isPending} onClick={() => remove.mutate()}>
          Delete
        </Button>
        {publish.items({ project: item.projectId, item: item.id }).map(({ label, icon, run }) => (
          <Button key={label} changes icon={icon} onClick={run}>
            {label}
          </Button>
        ))}
        {publish.dialog}
        <Button icon={Download} busy={save.isPending} onClick={() => save.mutate()}>
          Download
        </Button>
      </div>
    </>
  );
}
