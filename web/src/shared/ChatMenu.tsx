import { useNavigate, useParams } from '@tanstack/react-router';
import {
  Archive,
  ArchiveRestore,
  Download,
  FolderInput,
  GitFork,
  Pencil,
  Pin,
  PinOff,
  Trash2,
} from 'lucide-react';
import { useState } from 'react';
import { deleteChat, exportChat, updateChat } from '@/api/chats';
import { restore } from '@/api/trash';
import type { Chat } from '@/api/types';
import { download } from '@/lib/download';
import { Menu, type MenuItem } from '@/ui/Menu';
import { RenameDialog } from '@/ui/RenameDialog';
import { toChat } from './links';
import { MoveChat } from './MoveChat';
import { offerUndo } from './undo';
import { useAction } from './useAction';
import { useFork } from './useFork';
import { usePublish } from './usePublish';

interface Props {
  chat: Chat;
  label: string;
  /** Items of the place where it is shown, which come first. */
  extra?: MenuItem[];
  className?: string;
}

export function ChatMenu({ chat, label, extra = [], className }: Props) {
  const { id, title, pinned, archived } = chat;
  const [dialog, setDialog] = useState<'rename' | 'move'>();
  const close = () => setDialog(undefined);
  const remove = useDelete(chat);
  const fork = useFork(id);
  const publish = usePublish();
  const pin = useAction(() => updateChat(id, { pinned: !pinned }));
  const archive = useAction(async () => {
    await updateChat(id, { archived: !archived });
    if (!archived) offerUndo(`Archived “${title}”`, () => updateChat(id, { archived }));
  });
  const save = useAction(async (format: 'markdown' | 'json') =>
    download(`${title}.${format === 'json' ? format : 'md'}`, await exportChat(id, format)),
  );
  const copies = [
    { label: 'Fork', icon: GitFork, run: () => fork.mutate(undefined) },
    {
      label: 'Export as Markdown',
      icon: Download,
      harmless: true,
      run: () => save.mutate('markdown'),
    },
    { label: 'Export as JSON', icon: Download, harmless: true, run: () => save.mutate('json') },
    ...publish.items({ chat: id }),
  ];
  return (
    <>
      <Menu
        label={label}
        className={className}
        items={[
          ...extra,
          { label: pinned ? 'Unpin' : 'Pin', icon: pinned ? PinOff : Pin, run: pin.mutate },
          { label: 'Rename', icon: Pencil, run: () => setDialog('rename') },
          { label: 'Move to…', icon: FolderInput, run: () => setDialog('move') },
          ...(chat.empty ? [] : copies),
          {
            label: archived ? 'Unarchive' : 'Archive',
            icon: archived ? ArchiveRestore : Archive,
            run: archive.mutate,
          },
          { label: 'Delete', icon: Trash2, run: remove.mutate },
        ]}
      />
      {dialog === 'rename' && (
        <RenameDialog
          title="Rename chat"
          label="Title"
          name={title}
          rename={(title) => updateChat(id, { title })}
          onClose={close}
        />
      )}
      {dialog === 'move' && <MoveChat chat={chat} onClose={close} />}
      {publish.dialog}
    </>
  );
}

function useDelete(chat: Chat) {
  const navigate = useNavigate();
  const isOpen = useParams({ strict: false, select: ({ chatId }) => chatId === chat.id });
  const open = (chatId: string) => navigate(toChat(chatId));

  async function undo() {
    await restore(chat.id);
    if (isOpen) await open(chat.id);
  }

  return useAction(async () => {
    const next = await deleteChat(chat.id);
    offerUndo(`Deleted “${chat.title}”`, undo);
    if (isOpen) await (next ? open(next.id) : navigate({ to: '/' }));
  });
}
