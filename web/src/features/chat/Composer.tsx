import { useQuery } from '@tanstack/react-query';
import { useRouter } from '@tanstack/react-router';
import { clsx } from 'clsx';
import { ArrowUp, Paperclip, Square, X } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { sendMessage, stopRun, updateChat } from '@/api/chats';
import { settingsQuery } from '@/api/settings';
import type { Chat } from '@/api/types';
import { ModelPicker } from '@/shared/ModelPicker';
import { useAction } from '@/shared/useAction';
import { IconButton } from '@/ui/Button';
import { Spinner } from '@/ui/Spinner';
import { AttachmentTile } from './Attachments';
import { FRAME, MessageBox, type MessageBoxHandle } from './MessageBox';
import { type MessageDraft, useDraft } from './useDraft';
import { useFileDrop } from './useFileDrop';

interface Props {
  chat: Chat;
  activeRunId?: string;
  onSent: () => void;
}

export function Composer({ chat, activeRunId, onSent }: Props) {
  const draft = useDraft(chat.id);
  const dragging = useFileDrop(draft.attach);
  const picker = useRef<HTMLInputElement>(null);
  const box = useRef<MessageBoxHandle>(null);
  const defaultModel = useQuery(settingsQuery).data?.model;
  const setModel = useAction((model: string) => updateChat(chat.id, { model }));
  const stop = useAction(stopRun);
  // The draft is cleared only once the server has the message.
  const send = useAction(async ({ text, attachments }: MessageDraft) => {
    await sendMessage(chat.id, {
      text,
      attachments: attachments.map(({ id, name }) => ({ id, name })),
    });
    draft.remove({ text, attachments });
    onSent();
    box.current?.focus();
  });

  // New can lead to the chat that is open already.
  const router = useRouter();
  useEffect(() => router.subscribe('onResolved', () => box.current?.focus()), [router]);

  const written = !!draft.text.trim() || draft.attachments.length > 0;
  const ready = written && draft.uploading.length === 0 && !send.isPending;
  const round = 'size-8! rounded-full! pointer-coarse:size-9!';
  return (
    <div className={clsx(FRAME, 'relative')}>
      <DraftFiles draft={draft} />
      <MessageBox
        ref={box}
        aria-label="Message"
        placeholder={activeRunId ? 'Queue a message…' : 'Ask for anything…'}
        value={draft.text}
        onChange={({ target }) => draft.setText(target.value)}
        onSend={() => {
          if (ready) send.mutate(draft);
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
          value={chat.model ?? defaultModel}
          onChange={setModel.mutate}
        />
        <div className="ml-auto flex gap-1.5 pl-2">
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
              onClick={() => send.mutate(draft)}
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
