import { useInfiniteQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { MessageSquare } from 'lucide-react';
import { chatsQuery } from '@/api/chats';
import type { Folder } from '@/api/folders';
import { Ago } from '@/ui/Ago';
import { Card, CardRow, LINK_ROW, Section } from '@/ui/Section';
import { Spinner } from '@/ui/Spinner';
import { Loaded, ShowMore } from '@/ui/States';
import { toChat } from './links';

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
              <Link key={chat.id} {...toChat(chat.id)} className={LINK_ROW}>
                {chat.activeRunId ? (
                  <Spinner label="Running" className="text-accent" />
                ) : (
                  <MessageSquare className="text-muted" />
                )}
                <span className="grow truncate">{chat.title}</span>
                <span className="text-muted">
                  <Ago time={chat.updatedAt} />
                </span>
              </Link>
            ))}
          </Card>
        )}
      </Loaded>
      <ShowMore query={query} />
    </Section>
  );
}
