import { updateChat } from '@/api/chats';
import type { Chat } from '@/api/types';
import { useAction } from '@/shared/useAction';
import { Switch } from '@/ui/Switch';

const LABEL = 'Work on a private copy';

export function CopySwitch({ chat }: { chat: Chat }) {
  const set = useAction((privateCopy: boolean) => updateChat(chat.id, { privateCopy }), chat.id);
  return (
    <label
      title="The folder stays as it is until you accept the chat’s proposal"
      className="flex h-8 cursor-pointer items-center gap-2.5 text-muted"
    >
      <Switch
        label={LABEL}
        on={set.isPending ? set.variables : chat.privateCopy}
        onChange={set.mutate}
      />
      {LABEL}
    </label>
  );
}
