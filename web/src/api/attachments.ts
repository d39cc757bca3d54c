import { queryOptions } from '@tanstack/react-query';
import { formatBytes } from '@/lib/format';
import { api, body, bytes } from './client';

/** The server's limit, checked here too so that a large file is refused before it is sent. */
const MAX_ATTACHMENT_BYTES = 25 * 1024 * 1024;

export async function uploadAttachment(id: string, file: File) {
  if (file.size > MAX_ATTACHMENT_BYTES) {
    throw new Error(
      `${file.name} is over ${formatBytes(MAX_ATTACHMENT_BYTES)}. Put it in the project’s folder instead.`,
    );
  }
  return body(
    api.POST('/chats/{id}/attachments', {
      params: { path: { id }, query: { name: file.name } },
      ...bytes(file),
    }),
  );
}

export const blobQuery = (id: string, blob: string) =>
  queryOptions({
    queryKey: ['blobs', id, blob],
    queryFn: () =>
      body(
        api.GET('/chats/{id}/blobs/{blob}', { params: { path: { id, blob } }, parseAs: 'blob' }),
      ),
    staleTime: Infinity,
  });
