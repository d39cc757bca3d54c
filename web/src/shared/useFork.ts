import { useNavigate } from '@tanstack/react-router';
import { forkChat } from '@/api/chats';
import { toChat } from './links';
import { useAction } from './useAction';

/** Copies a chat, as far as the end of a run if one is named, and opens the copy. */
export function useFork(chatId: string) {
  const navigate = useNavigate();
  return useAction(async (upTo: number | undefined) =>
    navigate(toChat((await forkChat(chatId, upTo)).id)),
  );
}
