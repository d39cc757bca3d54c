import { useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { useNavigate, useParams } from '@tanstack/react-router';
import { Command } from 'cmdk';
import {
  Archive,
  BookOpen,
  Bot,
  ChartColumn,
  Boxes,
  Folder,
  HardDrive,
  Inbox,
  LayoutGrid,
  type LucideIcon,
  MessageSquare,
  MessagesSquare,
  Plug,
  Plus,
  Settings,
  SquareKanban,
  SquarePen,
  SunMoon,
  TextSearch,
  Users,
} from 'lucide-react';
import { useState } from 'react';
import { agentsQuery } from '@/api/agents';
import { chatQuery, chatsQuery, isBlank } from '@/api/chats';
import { homeFolder } from '@/api/folders';
import { hasProjects } from '@/api/parts';
import { allProjectsQuery } from '@/api/projects';
import { isAtLeast, useMe } from '@/api/session';
import { isHere, openWorkspace, workspacesQuery } from '@/api/workspaces';
import { theme, THEMES } from '@/lib/theme';
import {
  agentTabs,
  organizationTabs,
  projectTabs,
  settingsTabs,
  showsDrive,
  toAgent,
  toChat,
  toDrive,
  toOrganization,
  toProject,
  toSettings,
} from '@/shared/links';
import { panelsOf } from '@/shared/panels';
import { useNewChat } from '@/shared/useNewChat';
import { CENTRED, Modal } from '@/ui/Dialog';
import { Search } from '@/ui/Search';
import { Hits } from './Hits';

/** How many of the newest chats are searched, by title. */
const SEARCHED_CHATS = 200;

interface Entry {
  id?: string;
  label: string;
  detail?: string;
  icon: LucideIcon;
  run: () => unknown;
}

/** The tabs of every project and agent are listed only once something is typed. */
function useEntries(searching: boolean, onNewWorkspace: () => void): Record<string, Entry[]> {
  const navigate = useNavigate();
  const me = useMe();
  const works = isAtLeast(me, 'member');
  const newChat = useNewChat();
  const { chatId } = useParams({ strict: false });
  const chat = useQuery({ ...chatQuery(chatId ?? ''), enabled: !!chatId }).data;
  const chats = useInfiniteQuery(chatsQuery(SEARCHED_CHATS)).data ?? [];
  const projects = useQuery(allProjectsQuery()).data ?? [];
  const agents = useQuery(agentsQuery).data ?? [];
  const workspaces = useQuery(workspacesQuery).data ?? [];
  const names = new Map([...projects, ...agents.map(homeFolder)].map(({ id, name }) => [id, name]));

  const pages = <Id extends string | undefined>(
    { id, name }: { id: string; name: string },
    icon: LucideIcon,
    tabs: readonly { id: Id; label: string }[],
    open: (tab: Id) => unknown,
  ) =>
    tabs
      .filter((tab) => searching || !tab.id)
      .map((tab) => ({
        id: `${id}/${tab.label}`,
        label: tab.id ? `${name}: ${tab.label}` : name,
        icon,
        run: () => open(tab.id),
      }));

  return {
    'Go to': [
      ...(works ? [{ label: 'New chat', icon: SquarePen, run: newChat }] : []),
      { label: 'Inbox', icon: Inbox, run: () => navigate({ to: '/inbox' }) },
      ...(hasProjects()
        ? [{ label: 'Projects', icon: Boxes, run: () => navigate({ to: '/projects' }) }]
        : []),
      { label: 'Board', icon: SquareKanban, run: () => navigate({ to: '/board' }) },
      { label: 'All chats', icon: MessagesSquare, run: () => navigate({ to: '/chats' }) },
      {
        label: 'Archived chats',
        icon: Archive,
        run: () => navigate({ to: '/chats', search: { archived: true } }),
      },
      { label: 'Search messages', icon: TextSearch, run: () => navigate({ to: '/search' }) },
      { label: 'Agents', icon: Bot, run: () => navigate({ to: '/agents' }) },
      { label: 'Skills', icon: BookOpen, run: () => navigate({ to: '/skills' }) },
      {
        label: 'Connectors',
        icon: Plug,
        run: () => navigate({ to: '/connectors/{-$connector}', params: { connector: undefined } }),
      },
      { label: 'Usage and budgets', icon: ChartColumn, run: () => navigate({ to: '/usage' }) },
      ...(showsDrive(me)
        ? [{ label: 'Drive', icon: HardDrive, run: () => navigate(toDrive()) }]
        : []),
      ...pages(
        { id: 'organization', name: 'Organization' },
        Users,
        me.alone ? [] : organizationTabs(me),
        (tab) => navigate(toOrganization(tab)),
      ),
      ...pages({ id: 'settings', name: 'Settings' }, Settings, settingsTabs(me), (tab) =>
        navigate(toSettings(tab)),
      ),
    ],
    'This chat': chat
      ? panelsOf(
          chat,
          agents.find(({ id }) => id === chat.agentId),
        )
          .filter(({ id }) => works || id !== 'terminal')
          .map(({ id, label, icon }) => ({
            label: `${label} of this chat`,
            icon,
            run: () => navigate(toChat(chat.id, id)),
          }))
      : [],
    Chats: chats
      .filter((chat) => !isBlank(chat))
      .map(({ id, title, projectId, agentId }) => ({
        id,
        label: title,
        detail: names.get(projectId ?? agentId ?? ''),
        icon: MessageSquare,
        run: () => navigate(toChat(id)),
      })),
    Projects: projects.flatMap((project) =>
      pages(project, Folder, projectTabs(me), (tab) => navigate(toProject(project, tab))),
    ),
    Agents: agents.flatMap((agent) =>
      pages(agent, Bot, agentTabs(agent), (tab) => navigate(toAgent(agent, tab))),
    ),
    Workspaces: [
      ...workspaces
        .filter((workspace) => !isHere(workspace))
        .map((workspace) => ({
          id: workspace.id,
          label: `Switch to ${workspace.name}`,
          icon: LayoutGrid,
          run: () => openWorkspace(workspace),
        })),
      ...(works ? [{ label: 'New workspace', icon: Plus, run: onNewWorkspace }] : []),
    ],
    Theme: THEMES.map(({ value, label }) => ({
      label: `${label} theme`,
      icon: SunMoon,
      run: () => theme.set(value),
    })),
  };
}

export function Palette({
  onClose,
  onNewWorkspace,
}: Record<'onClose' | 'onNewWorkspace', () => void>) {
  const [search, setSearch] = useState('');
  const groups = Object.entries(useEntries(search !== '', onNewWorkspace)).filter(
    ([, entries]) => entries.length > 0,
  );
  return (
    <Modal title="Command palette" onClose={onClose} className={CENTRED}>
      <Search
        label={`Search chats, ${hasProjects() ? 'projects, ' : ''}agents and commands`}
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
        <Hits search={search} onClose={onClose} />
      </Search>
    </Modal>
  );
}
