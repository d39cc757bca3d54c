import { queryOptions } from '@tanstack/react-query';
import { formatBytes } from '@/lib/format';
import { api, body } from './client';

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
      headers: { 'Content-Type': 'application/octet-stream' },
      // The generated types know no binary bodies, so the serializer supplies the file.
      body: '',
      bodySerializer: () => file,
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
