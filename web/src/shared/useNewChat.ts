import { useNavigate } from '@tanstack/react-router';
import { startChat } from '@/api/chats';
import type { Folder } from '@/api/folders';
import { toChat } from './links';
import { useAction } from './useAction';

/** Opens an empty chat in `folder`, or else in the home of the agent for new chats. */
export function useNewChat(folder?: Folder): () => void {
  const navigate = useNavigate();
  const { mutate, isPending } = useAction(async () => {
    const { id } = await startChat(folder);
    await navigate(toChat(id));
  });
  return () => {
    if (!isPending) mutate();
  };
}
