import { DndContext, DragOverlay, useDndContext } from '@dnd-kit/core';
import { startTransition, useOptimistic } from 'react';
import { updateChat } from '@/api/chats';
import type { Chat, Project, Status } from '@/api/types';
import { showError } from '@/shared/useAction';
import { useFolders } from '@/shared/useFolders';
import { Scroller } from '@/ui/Scroller';
import { CarriedCard } from './BoardCard';
import { Column } from './Column';
import { chatOf, DRAGGING, statusOf } from './drag';

interface Props {
  statuses: Status[];
  project?: Project;
  grouped?: boolean;
  onAdd: (status: Status) => void;
}

export function Columns({ statuses, onAdd, ...view }: Props) {
  // A card is drawn in its new column at once, and goes back if the server refuses.
  const [moving, showMoved] = useOptimistic<Chat[], Chat>([], (others, moved) => [
    ...others.filter(({ id }) => id !== moved.id),
    moved,
  ]);

  function move(chat: Chat, { id: status }: Status) {
    if (status === chat.status) return;
    startTransition(async () => {
      showMoved({ ...chat, status });
      await updateChat(chat.id, { status }).catch((error: unknown) => showError(error as Error));
    });
  }

  return (
    <DndContext
      {...DRAGGING}
      onDragEnd={({ active, over }) => {
        if (over) move(chatOf(active), statusOf(over));
      }}
    >
      <Scroller label="Columns" className="flex min-h-0 grow gap-2 p-3">
        {statuses.map((status) => (
          <Column
            key={status.id}
            {...view}
            status={status}
            statuses={statuses}
            moving={moving}
            onMove={move}
            onAdd={() => onAdd(status)}
          />
        ))}
      </Scroller>
      <DragOverlay dropAnimation={null}>
        <Carried />
      </DragOverlay>
    </DndContext>
  );
}

function Carried() {
  const { active } = useDndContext();
  const { folderOf } = useFolders();
  // The card's data goes with it, should someone else delete it meanwhile.
  if (!active?.data.current?.id) return null;
  const chat = chatOf(active);
  return <CarriedCard chat={chat} folder={folderOf(chat)} />;
}
