import { Link } from '@tanstack/react-router';
import { MessageSquare } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Placement } from '@/api/tasks';
import { plural } from '@/lib/format';
import { Clamped } from '@/shared/Clamped';
import { toChat } from '@/shared/links';
import { Answer, costOf } from '@/shared/TaskWork';
import { Notice } from '@/ui/Notice';
import { OF_PLACEMENT, State } from './State';

/** What one placement has made of a step. `children` are its saves. */
export function Work({
  task,
  placement,
  children,
}: {
  task: string;
  placement: Placement;
  children: ReactNode;
}) {
  const { agent, status, chatId, runIds, answer, conflicts, error, cost } = placement;
  const facts = [runIds.length > 1 && plural(runIds.length, 'attempt'), costOf(cost)].filter(
    Boolean,
  );
  return (
    <article aria-label={agent} className="rounded-xl border">
      <div className="flex flex-wrap items-center gap-x-3 py-1.5 pr-1.5 pl-4 text-xs text-muted">
        <h3 className="truncate text-sm font-medium text-ink">{agent}</h3>
        <State {...OF_PLACEMENT[status]} />
        <span className="ml-auto flex min-h-7 items-center gap-1.5">
          {facts.join(' · ')}
          {chatId && (
            <Link
              {...toChat(chatId)}
              aria-label={`Open the chat of ${agent}`}
              className="flex h-7 items-center gap-1.5 rounded-lg px-2 font-medium hover:bg-tint hover:text-ink"
            >
              <MessageSquare className="size-3.5!" /> Chat
            </Link>
          )}
        </span>
      </div>
      <div className="space-y-3 border-t px-4 py-3 empty:hidden">
        {error && status !== 'done' && (
          <Notice tone={status === 'failed' ? 'bad' : 'info'}>{error.detail}</Notice>
        )}
        {status === 'waiting' && (
          <Notice tone="warn">Its chat and the Inbox say what it needs.</Notice>
        )}
        {answer && (
          <Clamped className="max-h-[28rem]">
            <div className="text-base">
              <Answer task={task} text={answer} />
            </div>
          </Clamped>
        )}
        {conflicts.length > 0 && (
          <Notice tone="warn">
            Another agent on this step changed the same files, and both versions were kept:{' '}
            {conflicts.join(', ')}
          </Notice>
        )}
        {children}
      </div>
    </article>
  );
}
