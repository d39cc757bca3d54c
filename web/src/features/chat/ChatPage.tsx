import { useQuery } from '@tanstack/react-query';
import { Link, useNavigate, useParams, useSearch } from '@tanstack/react-router';
import { clsx } from 'clsx';
import { Compass, FileDiff, Layers } from 'lucide-react';
import { Suspense, useRef } from 'react';
import { chatQuery } from '@/api/chats';
import { isNotFound } from '@/api/client';
import { type Folder, isUnbound, useFolderOf } from '@/api/folders';
import { logQuery } from '@/api/log';
import { DEFAULT_MODE, modeQuery } from '@/api/modes';
import type { Chat } from '@/api/types';
import { FolderChip } from '@/shared/Avatar';
import { ChatMenu } from '@/shared/ChatMenu';
import { type Panel, toAgent, toChat, toProject } from '@/shared/links';
import { PageState } from '@/shared/PageState';
import { Badge } from '@/ui/Badge';
import { Button } from '@/ui/Button';
import { Page } from '@/ui/Page';
import { Loaded } from '@/ui/States';
import { Conversation } from './Conversation';
import { SidePanel } from './lazy';

const TOGGLES = [
  { id: 'changes', label: 'Changes', icon: FileDiff },
  { id: 'context', label: 'Context', icon: Layers },
] as const;

export function ChatPage() {
  const { chatId } = useParams({ from: '/shell/chats/$chatId' });
  const { data, error, refetch } = useQuery(chatQuery(chatId));
  if (!data || isNotFound(error)) return <PageState what="chat" error={error} retry={refetch} />;
  return <LoadedChat chat={data} />;
}

function LoadedChat({ chat }: { chat: Chat }) {
  const navigate = useNavigate();
  const { panel } = useSearch({ from: '/shell/chats/$chatId' });
  const folder = useFolderOf(chat);
  const log = useQuery(logQuery(chat.id));
  const toggle = useRef<HTMLButtonElement>(null);
  const show = (next?: Panel) => void navigate(toChat(chat.id, next));
  return (
    <Page
      title={chat.title}
      accent={folder?.project}
      parent={isUnbound(chat) ? 'Unbound' : folder && <FolderName folder={folder} />}
      actions={
        <>
          {chat.archived && <Badge>Archived</Badge>}
          {!chat.empty && chat.mode !== DEFAULT_MODE && <ModeName id={chat.mode} />}
          {TOGGLES.map(({ id, label, icon }) => (
            <Button
              key={id}
              ref={id === panel ? toggle : undefined}
              look="quiet"
              icon={icon}
              aria-expanded={id === panel}
              className="px-2!"
              onPointerEnter={() => void SidePanel.preload?.()}
              onClick={() => show(id === panel ? undefined : id)}
            >
              <span className="max-sm:sr-only">{label}</span>
            </Button>
          ))}
          <ChatMenu chat={chat} label="Chat actions" />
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
              panel={panel}
              onClose={() => {
                toggle.current?.focus();
                show();
              }}
            />
          </Suspense>
        )}
      </div>
    </Page>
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
