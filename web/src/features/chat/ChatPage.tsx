import { useQuery } from '@tanstack/react-query';
import { Link, useNavigate, useParams, useSearch } from '@tanstack/react-router';
import { clsx } from 'clsx';
import { Compass, PanelRight } from 'lucide-react';
import { Suspense, useRef } from 'react';
import { chatQuery } from '@/api/chats';
import { isNotFound } from '@/api/client';
import { type Folder, isUnbound, useAgent, useFolderOf } from '@/api/folders';
import { logQuery } from '@/api/log';
import { DEFAULT_MODE, modeQuery } from '@/api/modes';
import { useRole } from '@/api/session';
import type { Chat } from '@/api/types';
import { FolderChip } from '@/shared/Avatar';
import { ChatMenu } from '@/shared/ChatMenu';
import { toAgent, toChat, toProject } from '@/shared/links';
import { PageState } from '@/shared/PageState';
import { type FolderViews, type Panel, PANELS, panelsOf } from '@/shared/panels';
import { Badge } from '@/ui/Badge';
import { Button } from '@/ui/Button';
import { Menu } from '@/ui/Menu';
import { Page } from '@/ui/Page';
import { Loaded } from '@/ui/States';
import { Conversation } from './Conversation';
import { Origin, SidePanel, WithAgent } from './lazy';

export function ChatPage({ views }: { views: FolderViews }) {
  const { chatId } = useParams({ from: '/shell/chats/$chatId' });
  const { data, error, refetch } = useQuery(chatQuery(chatId));
  if (!data || isNotFound(error)) return <PageState what="chat" error={error} retry={refetch} />;
  return <LoadedChat chat={data} views={views} />;
}

function LoadedChat({ chat, views }: { chat: Chat; views: FolderViews }) {
  const navigate = useNavigate();
  const search = useSearch({ from: '/shell/chats/$chatId' });
  const panel = PANELS.find(({ id }) => id === search.panel);
  const folder = useFolderOf(chat);
  const log = useQuery(logQuery(chat.id));
  const toggles = useRef<HTMLDivElement>(null);
  const show = (next?: Panel) => void navigate(toChat(chat.id, next));
  return (
    <Page
      title={chat.title}
      accent={folder?.project}
      parent={isUnbound(chat) ? 'Unbound' : folder && <FolderName folder={folder} />}
      actions={
        <>
          {chat.origin && (
            <Suspense>
              <Origin origin={chat.origin} folder={folder} />
            </Suspense>
          )}
          {chat.withAgent && !chat.empty && (
            <Suspense>
              <WithAgent id={chat.withAgent} />
            </Suspense>
          )}
          {chat.parentId && <Badge>Sub-agent</Badge>}
          {chat.archived && <Badge>Archived</Badge>}
          {!chat.empty && chat.mode !== DEFAULT_MODE && <ModeName id={chat.mode} />}
          <div ref={toggles} className="flex shrink-0 gap-0.5">
            <Toggles chat={chat} open={panel?.id} show={show} />
          </div>
          {!chat.parentId && <ChatMenu chat={chat} label="Chat actions" />}
        </>
      }
    >
      <div className="relative flex min-h-0 grow">
        <div className={clsx('flex min-w-0 grow flex-col', panel && 'max-lg:invisible')}>
          <Loaded query={log}>
            {(state) => <Conversation chat={chat} folder={folder} log={state} />}
          </Loaded>
        </div>
        {panel && (
          <Suspense>
            <SidePanel
              chat={chat}
              folder={folder}
              views={views}
              panel={panel}
              onClose={() => {
                // Of the panel's toggle and the menu, only one is displayed and can take the focus.
                toggles.current
                  ?.querySelectorAll<HTMLElement>('[aria-expanded=true], [aria-haspopup]')
                  .forEach((button) => button.focus());
                show();
              }}
            />
          </Suspense>
        )}
      </div>
    </Page>
  );
}

/** A button for each panel, named where there is room. A phone gets one menu instead. */
function Toggles(props: { chat: Chat; open?: Panel; show: (panel?: Panel) => void }) {
  const { chat, open, show } = props;
  const works = useRole('member');
  const offered = panelsOf(chat, useAgent(chat.agentId)).filter(
    ({ id }) => works || id !== 'terminal',
  );
  return (
    <>
      {offered.map(({ id, label, icon }) => (
        <Button
          key={id}
          look="quiet"
          icon={icon}
          title={label}
          aria-expanded={id === open}
          className="px-2! max-sm:hidden"
          onPointerEnter={() => void SidePanel.preload?.()}
          onClick={() => show(id === open ? undefined : id)}
        >
          <span className="max-xl:sr-only">{label}</span>
        </Button>
      ))}
      <Menu
        label="Panels"
        icon={PanelRight}
        className="sm:hidden"
        items={offered.map(({ id, label, icon }) => ({
          label,
          icon,
          harmless: true,
          run: () => show(id),
        }))}
      />
    </>
  );
}

function FolderName({ folder }: { folder: Folder }) {
  const { name, project, agent } = folder;
  if (project)
    return (
      <Link {...toProject(project)} className="flex">
        <FolderChip folder={folder} />
      </Link>
    );
  return agent && <Link {...toAgent(agent)}>{name}</Link>;
}

function ModeName({ id }: { id: string }) {
  const mode = useQuery(modeQuery(id)).data;
  return (
    mode && (
      <Badge>
        <Compass />
        <span className="max-w-24 truncate">{mode.name}</span>
      </Badge>
    )
  );
}
