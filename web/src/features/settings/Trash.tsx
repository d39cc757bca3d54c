import { useInfiniteQuery } from '@tanstack/react-query';
import {
  BookOpen,
  Bot,
  CalendarClock,
  FileText,
  Folder,
  LayoutGrid,
  type LucideIcon,
  MessageSquare,
} from 'lucide-react';
import { restore, trashQuery } from '@/api/trash';
import type { Trashed } from '@/api/types';
import { useAction } from '@/shared/useAction';
import { Ago } from '@/ui/Ago';
import { Button } from '@/ui/Button';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded, ShowMore } from '@/ui/States';

const KINDS: Record<Trashed['kind'], { label: string; icon: LucideIcon }> = {
  chat: { label: 'Chat', icon: MessageSquare },
  project: { label: 'Project', icon: Folder },
  agent: { label: 'Agent', icon: Bot },
  file: { label: 'File', icon: FileText },
  skill: { label: 'Skill', icon: BookOpen },
  routine: { label: 'Routine', icon: CalendarClock },
  workspace: { label: 'Workspace', icon: LayoutGrid },
};

export function Trash() {
  const query = useInfiniteQuery(trashQuery);
  const bringBack = useAction(restore);
  return (
    <Section title="Trash" lead="What you delete can be restored for 30 days.">
      <Loaded query={query}>
        {(items) => (
          <Card>
            {items.length === 0 && (
              <CardRow
                title="The trash is empty"
                detail="Deleted chats, files and the like wait here."
              />
            )}
            {items.map(({ id, kind, name, deletedAt }) => {
              const { label, icon: Icon } = KINDS[kind];
              return (
                <CardRow
                  key={id}
                  icon={<Icon className="text-muted" />}
                  title={name}
                  detail={
                    <>
                      {label}, deleted <Ago time={deletedAt} />
                    </>
                  }
                >
                  <Button
                    changes
                    aria-label={`Restore ${name}`}
                    onClick={() => bringBack.mutate(id)}
                  >
                    Restore
                  </Button>
                </CardRow>
              );
            })}
          </Card>
        )}
      </Loaded>
      <ShowMore query={query} />
    </Section>
  );
}
