import { useInfiniteQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { clsx } from 'clsx';
import { ChevronRight, Folder as FolderIcon, FolderX, House, Plus } from 'lucide-react';
import { chatsQuery } from '@/api/chats';
import type { Folder } from '@/api/folders';
import { stored, useStored } from '@/lib/stored';
import { ChatMenu } from '@/shared/ChatMenu';
import { useNewChat } from '@/shared/useNewChat';
import { IconButton } from '@/ui/Button';
import { Spinner } from '@/ui/Spinner';
import { ROW } from './row';

const PAGE_CHATS = 8;

export function FolderChats({ folder }: { folder: Folder }) {
  const choice = stored(`folded.${folder.id}`, false);
  const folded = useStored(choice);
  const newChat = useNewChat(folder);
  const Icon = !folder.project ? House : folder.project.missing ? FolderX : FolderIcon;
  return (
    <div role="group" aria-label={folder.name}>
      <div className="group relative">
        <button
          type="button"
          aria-expanded={!folded}
          className={clsx(ROW, 'pr-9 font-medium text-muted')}
          onClick={() => choice.set(!folded)}
        >
          <Icon />
          <span className="truncate">{folder.name}</span>
          <ChevronRight className={clsx('-ml-1.5 size-3', !folded && 'rotate-90 on-demand')} />
        </button>
        <IconButton
          icon={Plus}
          label={`New chat in ${folder.name}`}
          className="absolute top-0.5 right-0.5 on-demand"
          onClick={newChat}
        />
      </div>
      {!folded && <Chats folder={folder} />}
    </div>
  );
}

function Chats({ folder }: { folder: Folder }) {
  const chats = useInfiniteQuery(chatsQuery(PAGE_CHATS, folder));
  const aside = 'py-1.5 pl-8.5 text-muted';
  if (!chats.data) return chats.error && <p className={aside}>Could not load the chats</p>;
  if (chats.data.length === 0) return <p className={aside}>No chats yet</p>;
  return (
    <ul className="mt-px space-y-px">
      {chats.data.map((chat) => (
        <li key={chat.id} className="group relative">
          <Link
            to="/chats/$chatId"
            params={{ chatId: chat.id }}
            title={chat.title}
            className={clsx(ROW, 'group-focus-within:pr-8 group-hover:pr-8 pointer-coarse:pr-10')}
          >
            <span className="flex w-4 shrink-0 justify-center">
              {chat.activeRunId && <Spinner label="Running" className="size-3.5 text-accent" />}
            </span>
            <span className="truncate">{chat.title}</span>
          </Link>
          <ChatMenu
            chat={chat}
            label={`Actions for ${chat.title}`}
            className="absolute top-0.5 right-0.5 on-demand"
          />
        </li>
      ))}
      {chats.hasNextPage && (
        <li>
          <button
            type="button"
            className={clsx(ROW, 'pl-8.5 text-muted')}
            onClick={() => void chats.fetchNextPage()}
          >
            Show more
          </button>
        </li>
      )}
    </ul>
  );
}
