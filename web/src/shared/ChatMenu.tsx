import { useMutation } from '@tanstack/react-query';
import { useNavigate, useParams } from '@tanstack/react-router';
import { FolderInput, Pencil, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { deleteChat, updateChat } from '@/api/chats';
import { restore } from '@/api/trash';
import type { Chat } from '@/api/types';
import { Dialog } from '@/ui/Dialog';
import { Field } from '@/ui/Field';
import { Form } from '@/ui/Form';
import { Menu } from '@/ui/Menu';
import { toChat } from './links';
import { MoveChat } from './MoveChat';
import { offerUndo } from './undo';
import { useAction } from './useAction';

export function ChatMenu(props: { chat: Chat; label: string; className?: string }) {
  const { chat } = props;
  const [dialog, setDialog] = useState<'rename' | 'move'>();
  const close = () => setDialog(undefined);
  const remove = useDelete(chat);
  return (
    <>
      <Menu
        label={props.label}
        className={props.className}
        items={[
          { label: 'Rename', icon: Pencil, run: () => setDialog('rename') },
          { label: 'Move to…', icon: FolderInput, run: () => setDialog('move') },
          { label: 'Delete', icon: Trash2, run: remove.mutate },
        ]}
      />
      {dialog === 'rename' && <Rename chat={chat} onClose={close} />}
      {dialog === 'move' && <MoveChat chat={chat} onClose={close} />}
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

function Rename({ chat, onClose }: { chat: Chat; onClose: () => void }) {
  const rename = useMutation({
    mutationFn: (title: string) => updateChat(chat.id, { title }),
    onSuccess: onClose,
  });
  return (
    <Dialog title="Rename chat" onClose={onClose}>
      <Form
        action="Rename"
        state={rename}
        onCancel={onClose}
        onSubmit={(field) => rename.mutate(field('title'))}
      >
        <Field label="Title" name="title" defaultValue={chat.title} />
      </Form>
    </Dialog>
  );
}
