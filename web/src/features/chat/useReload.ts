import { toast } from 'sonner';
import { reloadChat } from '@/api/chats';
import { useAction } from '@/shared/useAction';

export function useReload(chatId: string) {
  return useAction(async () => {
    await reloadChat(chatId);
    toast('Reloaded. The next message starts from the current context.');
  }, chatId);
}
