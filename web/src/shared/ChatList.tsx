import { useInfiniteQuery } from '@tanstack/react-query';
import { chatsQuery } from '@/api/chats';
import type { Folder } from '@/api/folders';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded, ShowMore } from '@/ui/States';
import { ChatRow } from './ChatRow';

const PAGE_CHATS = 20;

/** A folder's chats. `empty` says what to do when it has none. */
export function ChatList({ folder, empty }: { folder: Folder; empty: string }) {
  const query = useInfiniteQuery(chatsQuery(PAGE_CHATS, folder));
  return (
    <Section title="Chats">
      <Loaded query={query}>
        {(chats) => (
          <Card>
            {chats.length === 0 && <CardRow title="No chats yet" detail={empty} />}
            {chats.map((chat) => (
              <ChatRow key={chat.id} chat={chat} />
            ))}
          </Card>
        )}
      </Loaded>
      <ShowMore query={query} />
    </Section>
  );
}
