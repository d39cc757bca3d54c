import { useInfiniteQuery } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import { Command } from 'cmdk';
import {
  Boxes,
  Folder,
  type LucideIcon,
  MessageSquare,
  Settings,
  SquarePen,
  SunMoon,
} from 'lucide-react';
import { useState } from 'react';
import { chatsQuery } from '@/api/chats';
import { projectsQuery } from '@/api/projects';
import { theme, THEMES } from '@/lib/theme';
import { useNewChat } from '@/shared/useNewChat';
import { CENTRED, Modal } from '@/ui/Dialog';
import { Search } from '@/ui/Search';

/** How many of the newest chats are searched, by title. */
const SEARCHED_CHATS = 200;

interface Entry {
  id?: string;
  label: string;
  detail?: string;
  icon: LucideIcon;
  run: () => unknown;
}

function useEntries(): Record<string, Entry[]> {
  const navigate = useNavigate();
  const newChat = useNewChat();
  const chats = useInfiniteQuery(chatsQuery(SEARCHED_CHATS)).data ?? [];
  const projects = useInfiniteQuery(projectsQuery).data ?? [];
  const names = new Map(projects.map(({ id, name }) => [id, name]));
  return {
    'Go to': [
      { label: 'New chat', icon: SquarePen, run: newChat },
      { label: 'Projects', icon: Boxes, run: () => navigate({ to: '/projects' }) },
      { label: 'Settings', icon: Settings, run: () => navigate({ to: '/settings' }) },
    ],
    Chats: chats
      .filter(({ empty }) => !empty)
      .map(({ id, title, projectId }) => ({
        id,
        label: title,
        detail: projectId ? names.get(projectId) : 'Home',
        icon: MessageSquare,
        run: () => navigate({ to: '/chats/$chatId', params: { chatId: id } }),
      })),
    Projects: projects.map(({ id, name, slug }) => ({
      id,
      label: name,
      icon: Folder,
      run: () => navigate({ to: '/projects/$project', params: { project: slug } }),
    })),
    Theme: THEMES.map(({ value, label }) => ({
      label: `${label} theme`,
      icon: SunMoon,
      run: () => theme.set(value),
    })),
  };
}

export function Palette({ onClose }: { onClose: () => void }) {
  const [search, setSearch] = useState('');
  const groups = Object.entries(useEntries()).filter(([, entries]) => entries.length > 0);
  return (
    <Modal title="Command palette" onClose={onClose} className={CENTRED}>
      <Search
        label="Search chats, projects and commands"
        search={search}
        onSearch={setSearch}
        empty="Nothing matches."
      >
        {groups.map(([heading, entries]) => (
          <Command.Group key={heading} heading={heading}>
            {entries.map(({ label, id = label, detail, icon: Icon, run }) => (
              <Command.Item
                key={id}
                value={id}
                keywords={[label]}
                className="option min-h-9"
                onSelect={() => {
                  onClose();
                  run();
                }}
              >
                <Icon className="text-muted" />
                <span className="grow truncate">{label}</span>
                {detail && <span className="max-w-32 shrink-0 truncate text-muted">{detail}</span>}
              </Command.Item>
            ))}
          </Command.Group>
        ))}
      </Search>
    </Modal>
  );
}
