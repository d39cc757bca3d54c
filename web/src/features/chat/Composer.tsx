import { useQuery } from '@tanstack/react-query';
import { useRouter } from '@tanstack/react-router';
import { clsx } from 'clsx';
import { ArrowUp, Mic, Paperclip, Square, X } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { contextQuery, sendMessage, stopRun, updateChat } from '@/api/chats';
import type { Folder } from '@/api/folders';
import type { Chat } from '@/api/types';
import { useFileDrop } from '@/lib/useFileDrop';
import { ModelPicker } from '@/shared/ModelPicker';
import { useAction } from '@/shared/useAction';
import { useIsLeaving } from '@/shared/useLeave';
import { IconButton } from '@/ui/Button';
import { Spinner } from '@/ui/Spinner';
import { AttachmentTile } from './Attachments';
import { Rows } from './lazy';
import { FRAME, MessageBox, type MessageBoxHandle } from './MessageBox';
import { SkillTrouble } from './SkillTrouble';
import { StartPickers } from './StartPickers';
import { useCommands } from './useCommands';
import { type MessageDraft, useDraft } from './useDraft';

interface Props {
  chat: Chat;
  folder?: Folder;
  activeRunId?: string;
  onSent: () => void;
  onTalk: () => void;
}

export function Composer({ chat, folder, activeRunId, onSent, onTalk }: Props) {
  const draft = useDraft(chat);
  const dragging = useFileDrop(({ files }) => draft.attach(files));
  const commands = useCommands(chat, folder, draft);
  const picker = useRef<HTMLInputElement>(null);
  const box = useRef<MessageBoxHandle>(null);
  const modelInUse = useQuery(contextQuery(chat.id)).data?.model;
  const setModel = useAction((model: string) => updateChat(chat.id, { model }), chat.id);
  const stop = useAction(stopRun);
  // It waits for what was just picked. The draft is cleared only once the server has the message.
  const send = useAction(async ({ text, attachments }: MessageDraft) => {
    await sendMessage(chat.id, {
      text,
      attachments: attachments.map(({ id, name }) => ({ id, name })),
    });
    draft.remove({ text, attachments });
    onSent();
    box.current?.focus();
  }, chat.id);

  // New can lead to the chat that is open already.
  const router = useRouter();
  useEffect(
    () =>
      router.subscribe('onResolved', ({ hrefChanged, pathChanged }) => {
        // The side panel is in the URL too, and opening it must not move the focus.
        if (pathChanged || !hrefChanged) box.current?.focus();
      }),
    [router],
  );

  const written = !!draft.text.trim() || draft.attachments.length > 0;
  // What is typed after New is meant for the next chat, so this one must not take it.
  const leaving = useIsLeaving();
  const ready = written && draft.uploading.length === 0 && !send.isPending && !leaving;
  const submit = commands.run ?? (() => send.mutate(draft));

  // Fetched while the first message is written, so that it is drawn without a wait.
  useEffect(() => {
    if (written) void Rows.preload?.();
  }, [written]);

  const round = 'size-8! rounded-full! pointer-coarse:size-9!';
  return (
    <div className={clsx(FRAME, 'relative')}>
      {commands.list}
      {chat.projectId && <SkillTrouble chatId={chat.id} />}
      {chat.empty && folder && <StartPickers chat={chat} folder={folder} />}
      <DraftFiles draft={draft} />
      <MessageBox
        ref={box}
        {...commands.box}
        aria-label="Message"
        placeholder={activeRunId ? 'Queue a message…' : 'Ask for anything, or / for commands'}
        value={draft.text}
        readOnly={leaving}
        onChange={({ target }) => draft.setText(target.value)}
        onSend={() => {
          if (ready) submit();
        }}
        onPaste={(event) => {
          // Office programs put a picture of copied text beside the text itself.
          const { files, types } = event.clipboardData;
          if (files.length === 0 || types.includes('text/rtf')) return;
          event.preventDefault();
          draft.attach(files);
        }}
      />
      <div className="flex items-center gap-0.5 p-2">
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            draft.attach(target.files ?? []);
            target.value = '';
          }}
        />
        <IconButton
          icon={Paperclip}
          label="Attach files"
          className="size-8"
          onClick={() => picker.current?.click()}
        />
        <ModelPicker
          label="Model"
          look="quiet"
          value={chat.model}
          fallback={modelInUse ?? 'Default'}
          onChange={setModel.mutate}
        />
        <div className="ml-auto flex gap-1.5 pl-2">
          <IconButton icon={Mic} label="Voice mode" className={round} onClick={onTalk} />
          {activeRunId && (
            <IconButton
              icon={Square}
              label="Stop"
              look="plain"
              className={clsx(round, '*:size-3 *:fill-current')}
              onClick={() => {
                stop.mutate(activeRunId);
                box.current?.focus();
              }}
            />
          )}
          {(!activeRunId || written) && (
            <IconButton
              icon={ArrowUp}
              label={activeRunId ? 'Queue' : 'Send'}
              look="primary"
              disabled={!ready}
              className={round}
              onClick={submit}
            />
          )}
        </div>
      </div>
      {dragging && (
        <p className="absolute -inset-px flex items-center justify-center gap-2 rounded-2xl border-2 border-dashed border-accent bg-raised font-medium">
          <Paperclip />
          Drop to attach
        </p>
      )}
    </div>
  );
}

function DraftFiles({ draft }: { draft: MessageDraft }) {
  if (draft.attachments.length + draft.uploading.length === 0) return null;
  return (
    <ul
      aria-label="Attachments"
      className="flex max-h-36 flex-wrap gap-2 overflow-y-auto px-3 pt-3"
    >
      {draft.attachments.map((attachment, index) => (
        <li key={index} className="flex max-w-full items-center gap-0.5">
          <AttachmentTile attachment={attachment} small />
          <IconButton
            icon={X}
            label={`Remove ${attachment.name}`}
            className="*:size-3.5"
            onClick={() => draft.remove({ attachments: [attachment] })}
          />
        </li>
      ))}
      {draft.uploading.map(({ name }, index) => (
        <li
          key={index}
          className="flex h-12 max-w-56 items-center gap-2.5 rounded-lg border px-3 text-xs text-muted"
        >
          <Spinner label="Uploading" />
          <span className="truncate">{name}</span>
        </li>
      ))}
    </ul>
  );
}
