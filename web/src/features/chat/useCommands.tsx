import { useQuery } from '@tanstack/react-query';
import { type KeyboardEvent, useId, useState } from 'react';
import type { Folder } from '@/api/folders';
import { chatSkillsQuery } from '@/api/skill-offers';
import type { Chat } from '@/api/types';
import { isComposing } from '@/lib/keys';
import { useNewChat } from '@/shared/useNewChat';
import type { MessageDraft } from './useDraft';
import { useReload } from './useReload';

const MOST_LISTED = 8;

/** The commands and skills that the draft's text could begin, as a list over the box that keeps the focus. */
export function useCommands(chat: Chat, folder: Folder | undefined, draft: MessageDraft) {
  const listId = useId();
  const newChat = useNewChat(folder, chat);
  const reload = useReload(chat.id);
  const [cursor, setCursor] = useState({ typed: '', index: 0, dismissed: false });

  const typed = draft.text.trim().toLowerCase();
  const { index, dismissed } = cursor.typed === typed ? cursor : { index: 0, dismissed: false };
  const isNaming = /^\/\S*$/.test(draft.text);
  const { data } = useQuery({ ...chatSkillsQuery(chat.id), enabled: isNaming });
  const skills = (isNaming ? (data?.items ?? []) : []).map(({ name, description }) => ({
    name: `/${name}`,
    detail: description,
    run: undefined,
  }));
  const matches = [
    { name: '/new', detail: 'Start a fresh chat here', run: newChat },
    { name: '/clear', detail: 'The same as /new. This chat is kept', run: newChat },
    { name: '/reload', detail: 'Pick up changed instructions and agent', run: reload.mutate },
    ...skills,
  ]
    .filter(({ name }) => typed && (dismissed ? name === typed : name.startsWith(typed)))
    .toSorted((one, other) => Number(other.name === typed) - Number(one.name === typed))
    .slice(0, MOST_LISTED);
  const active = matches[index];
  const longest = Math.max(...matches.map(({ name }) => name.length));
  const open = !!active && !dismissed;

  /** A skill is completed, so that words for it can follow. */
  function run(command: { name: string; run?: () => void }) {
    draft.setText(command.run ? '' : `${command.name} `);
    command.run?.();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (!open || isComposing(event)) return;
    const step = { ArrowDown: 1, ArrowUp: matches.length - 1 }[event.key];
    if (step !== undefined) setCursor({ typed, index: (index + step) % matches.length, dismissed });
    else if (event.key === 'Escape') setCursor({ typed, index: 0, dismissed: true });
    else if (event.key === 'Tab' && !event.shiftKey && typed !== active.name)
      draft.setText(active.run ? active.name : `${active.name} `);
    else return;
    event.preventDefault();
  }

  return {
    /** What sending does instead, while the text is a command. */
    run: active && (active.run ?? typed !== active.name) ? () => run(active) : undefined,
    box: {
      onKeyDown,
      'aria-controls': open ? listId : undefined,
      'aria-activedescendant': open ? listId + active.name : undefined,
    },
    list: open && (
      <div
        id={listId}
        role="listbox"
        aria-label="Commands"
        className="absolute inset-x-0 bottom-full floating mb-2 animate-rise p-1"
      >
        {matches.map((command) => (
          <button
            key={command.name}
            id={listId + command.name}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={command === active}
            data-selected={command === active}
            className="option w-full hover:bg-tint"
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => run(command)}
          >
            <code
              className="max-w-1/2 shrink-0 truncate text-left text-xs font-medium"
              style={{ width: `${longest}ch` }}
            >
              {command.name}
            </code>{' '}
            <span className="truncate text-muted">{command.detail}</span>
          </button>
        ))}
      </div>
    ),
  };
}
