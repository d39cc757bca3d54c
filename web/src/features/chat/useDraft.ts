import { useMemo, useState } from 'react';
import { uploadAttachment } from '@/api/attachments';
import type { Attachment, Chat } from '@/api/types';
import { stored, useStored } from '@/lib/stored';
import { showError } from '@/shared/useAction';

interface Unsent {
  text: string;
  attachments: Attachment[];
}

export type MessageDraft = ReturnType<typeof useDraft>;

/**
 * The message being written in a chat, which starts as its card's prompt.
 * Files are uploaded at once, so it all survives a reload.
 */
export function useDraft({ id: chatId, prompt }: Chat) {
  const initial = useMemo((): Unsent => ({ text: prompt, attachments: [] }), [prompt]);
  const store = stored(`draft.${chatId}`, initial);
  const unsent = useStored(store);
  const [uploading, setUploading] = useState<File[]>([]);

  function change(fields: (now: Unsent) => Partial<Unsent>) {
    const next = { ...store.get(), ...fields(store.get()) };
    store.set(next.text !== prompt || next.attachments.length > 0 ? next : initial);
  }

  async function upload(file: File) {
    setUploading((files) => [...files, file]);
    try {
      const attachment = await uploadAttachment(chatId, file);
      change(({ attachments }) => ({ attachments: [...attachments, attachment] }));
    } finally {
      setUploading((files) => files.filter((other) => other !== file));
    }
  }

  return {
    ...unsent,
    uploading,
    setText: (text: string) => change(() => ({ text })),
    attach: (files: Iterable<File>) => {
      for (const file of files) upload(file).catch(showError);
    },
    /** Puts a message that was taken back before whatever is being written. */
    putBack({ text, attachments }: Unsent) {
      change((now) => ({
        text: [text, now.text].filter(Boolean).join('\n\n'),
        attachments: [...attachments, ...now.attachments],
      }));
    },
    /** Takes out what was sent or unwanted, and keeps whatever was added meanwhile. */
    remove({ text = '', attachments = [] }: Partial<Unsent>) {
      change((now) => ({
        text: now.text.startsWith(text) ? now.text.slice(text.length) : now.text,
        attachments: now.attachments.filter((attachment) => !attachments.includes(attachment)),
      }));
    },
  };
}
