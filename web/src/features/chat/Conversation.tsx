import { Link } from '@tanstack/react-router';
import { Bot, Clock, Folder as FolderIcon, House, Unlink } from 'lucide-react';
import { Suspense, useMemo, useRef, useState } from 'react';
import { type Folder, isUnbound, useChatAgent } from '@/api/folders';
import { useFollowLog } from '@/api/log';
import { lastSeq, type LogState } from '@/api/log-state';
import { hasProjects } from '@/api/parts';
import { useRole } from '@/api/session';
import type { Chat, EventOf } from '@/api/types';
import { FolderTrouble } from '@/shared/FolderTrouble';
import { Notice } from '@/ui/Notice';
import { Scroller } from '@/ui/Scroller';
import { Empty, Loading } from '@/ui/States';
import { Approvals } from './Approvals';
import { Composer } from './Composer';
import { ChatContext } from './context';
import { checklistOf, fold, withDraft } from './fold';
import {
  Actions,
  ChatProposal,
  CopySwitch,
  Rows,
  RunHold,
  Stages,
  SubAgentNotice,
  VoiceMode,
} from './lazy';
import { ReloadDue, Unbound } from './notices';
import type { RowsHandle } from './Rows';

export function Conversation({
  chat,
  folder,
  log,
}: {
  chat: Chat;
  folder?: Folder;
  log: LogState;
}) {
  useFollowLog(chat.id);
  const transcript = useMemo(() => fold(log.events), [log.events]);
  const rows = useMemo(() => withDraft(transcript, log), [transcript, log]);
  const { queued, activeRunId, waiting, held } = transcript;
  const list = useRef<RowsHandle>(null);
  const [opened, setOpened] = useState(new Map<string, boolean>());
  const [talking, setTalking] = useState(false);
  const running = activeRunId !== undefined;
  const unbound = isUnbound(chat);
  const viewing = !useRole('member');
  const isSubAgent = !!chat.parentId;
  const agent = useChatAgent(chat, folder);
  const locked = running || unbound || viewing || isSubAgent;
  const hasSubAgents = rows.some((row) => row.kind === 'call' && row.running && row.subAgents);
  const checklist = useMemo(() => transcript.rows.map(checklistOf).findLast(Boolean), [transcript]);
  const context = useMemo(
    () => ({
      chatId: chat.id,
      folder,
      locked,
      isSubAgent,
      opened,
      setOpened: (key: string, open: boolean) => setOpened(new Map(opened).set(key, open)),
    }),
    [chat.id, folder, locked, isSubAgent, opened],
  );

  return (
    <ChatContext value={context}>
      {log.events.length > 0 ? (
        <Suspense fallback={<Loading />}>
          <Rows ref={list} rows={rows} earlier={log.earlier} />
        </Suspense>
      ) : viewing ? (
        <div className="grow" />
      ) : unbound ? (
        <Empty icon={Unlink} title="Nothing was said here">
          Move this chat to begin it.
        </Empty>
      ) : (
        <Start chat={chat} folder={folder} />
      )}
      <div className="column shrink-0 space-y-2 pb-3 sm:pb-5">
        {folder?.project && <FolderTrouble project={folder.project} />}
        {checklist && /\[(open|started)\]/.test(checklist) && (
          <Suspense>
            <Scroller
              label="Playbook"
              className="max-h-[30dvh] rounded-xl border bg-sunken px-4 py-1"
            >
              <Stages id="stages" checklist={checklist} />
            </Scroller>
          </Suspense>
        )}
        {!chat.empty && !isSubAgent && (chat.privateCopy || chat.copyId) && (
          <Suspense>
            <ChatProposal chat={chat} />
          </Suspense>
        )}
        <Approvals />
        {activeRunId && (held || hasSubAgents) && (
          <Suspense>
            <RunHold runId={activeRunId} seq={lastSeq(log)} />
          </Suspense>
        )}
        {queued.length > 0 && <Queued messages={queued} />}
        {!locked && <ReloadDue chat={chat} />}
        {!viewing && !!agent?.actions.length && (
          <Suspense>
            <Actions
              chatId={chat.id}
              agent={agent}
              running={running}
              onSent={() => list.current?.scrollToEnd()}
            />
          </Suspense>
        )}
        {chat.parentId ? (
          <Suspense>
            <SubAgentNotice parentId={chat.parentId} runId={activeRunId} />
          </Suspense>
        ) : viewing ? (
          <Notice tone="info">As a viewer, you can read this chat but not write in it.</Notice>
        ) : unbound ? (
          <Unbound chat={chat} />
        ) : talking ? (
          <Suspense fallback={<Loading />}>
            <VoiceMode
              chatId={chat.id}
              agent={agent}
              log={log}
              runId={activeRunId}
              waiting={waiting || held}
              onClose={() => setTalking(false)}
            />
          </Suspense>
        ) : (
          <Composer
            chat={chat}
            folder={folder}
            activeRunId={activeRunId}
            onTalk={() => setTalking(true)}
            onSent={() => list.current?.scrollToEnd()}
          />
        )}
      </div>
      <p role="status" className="sr-only">
        The agent is{' '}
        {waiting
          ? 'waiting for your approval'
          : held
            ? 'waiting for a budget'
            : running
              ? 'working'
              : 'ready'}
        .
      </p>
    </ChatContext>
  );
}

const MAY = {
  'read-only': 'only read',
  ask: 'read, and asks before it edits or runs commands',
  free: 'read, edit and run commands',
};

const HOMES = {
  folder: 'This chat is in the agent’s home, whose files all its chats share.',
  drive: 'This agent works on the drive. Everyone in the organization can read what it saves.',
  none: 'This agent has no files of its own.',
};

function Start({ chat, folder }: { chat: Chat; folder?: Folder }) {
  const agent = useChatAgent(chat, folder);
  if (!folder) return <div className="grow" />;
  if (folder.project) {
    const { delegation } = folder.rights;
    const only = agent?.writeLimit.on ? agent.writeLimit.paths.join(', ') : undefined;
    const may =
      only && delegation !== 'read-only'
        ? `read, and change only ${only},`
        : MAY[only === '' ? 'read-only' : delegation];
    return (
      <Empty
        icon={FolderIcon}
        title={`What should we do in ${folder.name}?`}
        action={
          <Suspense fallback={<div className="h-8" />}>
            <CopySwitch chat={chat} />
          </Suspense>
        }
      >
        The agent can {may} in {chat.privateCopy && 'a private copy of '}
        this project’s folder.
      </Empty>
    );
  }
  if (!folder.agent?.isFirst || folder.agent.home !== 'folder' || !hasProjects()) {
    return (
      <Empty icon={Bot} title={`What should ${folder.agent?.name} work on?`}>
        {HOMES[folder.agent?.home ?? 'folder']}
        {folder.agent?.home === 'none' && hasProjects() && ' Pick a project for it below.'}
      </Empty>
    );
  }
  return (
    <Empty icon={House} title="What should we work on?">
      This chat is in Home, the agent’s own folder. To work on your files,{' '}
      <Link to="/projects" className="link">
        open a project
      </Link>
      .
    </Empty>
  );
}

function Queued({ messages }: { messages: EventOf<'queued'>[] }) {
  return (
    <ul aria-label="Queued messages" className="divide-y rounded-xl border bg-sunken">
      {messages.map(({ seq, text, attachments, author }) => (
        <li key={seq} className="flex items-center gap-2.5 px-4 py-2">
          <Clock className="size-3.5 text-muted" />
          <span className="grow truncate">
            {text || attachments.map(({ name }) => name).join(', ')}
          </span>
          <span className="max-w-1/2 shrink-0 truncate text-xs text-muted">
            {author ? `Queued by ${author.name}` : 'Queued'}
          </span>
        </li>
      ))}
    </ul>
  );
}
