import { startChat, updateChat } from '@/api/chats';
import { type Folder, ownAgentOf } from '@/api/folders';
import type { Chat } from '@/api/types';
import { useLeaveFor } from './useLeave';

/** Opens an empty chat in `folder`, or else in the active project, or else in the home of the agent for new chats. */
export function useNewChat(folder?: Folder, like?: Chat): () => void {
  const { mutate, isPending } = useLeaveFor(async () => {
    const chat = await startChat(folder);
    // A chat that can only read or plan must not turn into one that can write.
    if (like && (like.mode !== chat.mode || ownAgentOf(like) !== chat.withAgent)) {
      await updateChat(chat.id, { mode: like.mode, withAgent: ownAgentOf(like) ?? '' });
    }
    return chat;
  });
  return () => {
    if (!isPending) mutate();
  };
}
