import { useQuery } from '@tanstack/react-query';
import { chatQuery } from '@/api/chats';
import { homeStore, projectStore } from '@/api/files';
import { MadeMedia } from '@/shared/MadeMedia';
import { useOpenChat } from './context';

/** What the call at `seq` made. It is on the chat's private copy until that is accepted. */
export function Made({ seq, path, prompt }: { seq: number; path: string; prompt: string }) {
  const { chatId, folder } = useOpenChat();
  const copyId = useQuery(chatQuery(chatId)).data?.copyId;
  if (!folder) return null;
  const stores = folder.project
    ? [copyId, folder.project.id].flatMap((id) => (id ? [projectStore(id, 'files')] : []))
    : [homeStore(folder.id)];
  return (
    <MadeMedia
      file={{ id: `${chatId}.${seq}`, path, stores }}
      label={prompt}
      className="my-2 h-64 max-w-full rounded-xl border bg-sunken object-contain"
    />
  );
}
