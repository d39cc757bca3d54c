import { useDroppable } from '@dnd-kit/core';
import { useInfiniteQuery } from '@tanstack/react-query';
import { clsx } from 'clsx';
import { Plus } from 'lucide-react';
import { chatsQuery, isBlank } from '@/api/chats';
import { projectFolder } from '@/api/folders';
import type { Chat, Project, Status } from '@/api/types';
import { GroupName } from '@/shared/ProjectFilter';
import { useFolders } from '@/shared/useFolders';
import { IconButton } from '@/ui/Button';
import { Loaded, ShowMore } from '@/ui/States';
import { BoardCard } from './BoardCard';

const PAGE_CARDS = 30;

interface Props {
  status: Status;
  statuses: Status[];
  project?: Project;
  grouped?: boolean;
  /** The cards whose move the server has yet to confirm, with their new status. */
  moving: Chat[];
  onMove: (chat: Chat, to: Status) => void;
  onAdd: () => void;
}

export function Column({ status, statuses, project, grouped, moving, onMove, onAdd }: Props) {
  const { setNodeRef, isOver } = useDroppable({ id: status.id, data: status });
  const { folderOf, group } = useFolders();
  const scope = project && projectFolder(project);
  const query = useInfiniteQuery(chatsQuery(PAGE_CARDS, scope, { status: status.id }));
  const chats = (query.data ?? [])
    .filter((chat) => !isBlank(chat) && !moving.some(({ id }) => id === chat.id))
    .concat(moving.filter((chat) => chat.status === status.id))
    .sort((a, b) => Date.parse(b.updatedAt) - Date.parse(a.updatedAt));

  const cards = (chats: Chat[]) => (
    <ul className="space-y-1.5">
      {chats.map((chat) => (
        <BoardCard
          key={chat.id}
          chat={chat}
          folder={folderOf(chat)}
          statuses={statuses}
          onMove={(to) => onMove(chat, to)}
        />
      ))}
    </ul>
  );
  const content = () => {
    if (chats.length === 0) return <p className="px-2 py-4 text-center text-muted">No cards</p>;
    if (!grouped) return cards(chats);
    return group(chats).map(({ key, folder, chats }) => (
      <div key={key}>
        <h3 className="flex items-center gap-1.5 px-1.5 pb-1.5 text-xs font-medium text-muted">
          <GroupName folder={folder} />
        </h3>
        {cards(chats)}
      </div>
    ));
  };

  return (
    <section
      ref={setNodeRef}
      aria-label={status.name}
      className={clsx(
        'flex max-w-sm min-w-40 flex-1 flex-col rounded-xl bg-canvas max-md:has-[li]:min-w-68 md:min-w-48',
        isOver && 'ring-2 ring-accent/60',
      )}
    >
      <div className="flex shrink-0 items-center gap-2 pt-1.5 pr-1.5 pl-3">
        <h2 className="truncate font-medium">{status.name}</h2>
        <span className="grow text-xs text-muted tabular-nums">
          {query.data && `${chats.length}${query.hasNextPage ? '+' : ''}`}
        </span>
        <IconButton changes icon={Plus} label={`New card in ${status.name}`} onClick={onAdd} />
      </div>
      <div className="relative flex min-h-0 grow flex-col gap-3 overflow-y-auto p-1.5 pt-2.5">
        <Loaded query={query}>{content}</Loaded>
        <ShowMore query={query} />
      </div>
    </section>
  );
}
