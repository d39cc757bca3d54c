import { useMutation } from '@tanstack/react-query';
import { useNavigate, useParams } from '@tanstack/react-router';
import { Pencil, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { toast } from 'sonner';
import { deleteChat, updateChat } from '@/api/chats';
import { restore } from '@/api/trash';
import type { Chat } from '@/api/types';
import { Dialog } from '@/ui/Dialog';
import { Field } from '@/ui/Field';
import { Form } from '@/ui/Form';
import { Menu } from '@/ui/Menu';
import { showError, useAction } from './useAction';

export function ChatMenu(props: { chat: Chat; label: string; className?: string }) {
  const { chat } = props;
  const [renaming, setRenaming] = useState(false);
  const remove = useDelete(chat);
  return (
    <>
      <Menu
        label={props.label}
        className={props.className}
        items={[
          { label: 'Rename', icon: Pencil, run: () => setRenaming(true) },
          { label: 'Delete', icon: Trash2, run: remove.mutate },
        ]}
      />
      {renaming && <Rename chat={chat} onClose={() => setRenaming(false)} />}
    </>
  );
}

function useDelete(chat: Chat) {
  const navigate = useNavigate();
  const isOpen = useParams({ strict: false, select: ({ chatId }) => chatId === chat.id });
  const open = (chatId: string) => navigate({ to: '/chats/$chatId', params: { chatId } });

  async function undo() {
    await restore(chat.id);
    if (isOpen) await open(chat.id);
  }

  return useAction(async () => {
    const next = await deleteChat(chat.id);
    toast(`Deleted “${chat.title}”`, {
      action: { label: 'Undo', onClick: () => void undo().catch(showError) },
    });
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
