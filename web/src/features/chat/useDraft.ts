import { useState } from 'react';
import { uploadAttachment } from '@/api/attachments';
import type { Attachment } from '@/api/types';
import { stored, useStored } from '@/lib/stored';
import { showError } from '@/shared/useAction';

interface Unsent {
  text: string;
  attachments: Attachment[];
}

const BLANK: Unsent = { text: '', attachments: [] };

export type MessageDraft = ReturnType<typeof useDraft>;

/** The message being written in a chat. Files are uploaded at once, so it all survives a reload. */
export function useDraft(chatId: string) {
  const store = stored(`draft.${chatId}`, BLANK);
  const unsent = useStored(store);
  const [uploading, setUploading] = useState<File[]>([]);

  function change(fields: (now: Unsent) => Partial<Unsent>) {
    const next = { ...store.get(), ...fields(store.get()) };
    store.set(next.text || next.attachments.length > 0 ? next : BLANK);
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
    /** Takes out what was sent or unwanted, and keeps whatever was added meanwhile. */
    remove({ text = '', attachments = [] }: Partial<Unsent>) {
      change((now) => ({
        text: now.text.startsWith(text) ? now.text.slice(text.length) : now.text,
        attachments: now.attachments.filter((attachment) => !attachments.includes(attachment)),
      }));
    },
  };
}
