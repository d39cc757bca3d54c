import { useNavigate } from '@tanstack/react-router';
import { startChat } from '@/api/chats';
import type { Folder } from '@/api/folders';
import { useAction } from './useAction';

/** Opens an empty chat in `folder`, or else in Home. */
export function useNewChat(folder?: Folder): () => void {
  const navigate = useNavigate();
  const { mutate, isPending } = useAction(async () => {
    const { id } = await startChat(folder);
    await navigate({ to: '/chats/$chatId', params: { chatId: id } });
  });
  return () => {
    if (!isPending) mutate();
  };
}
