import { infiniteQueryOptions, queryOptions } from '@tanstack/react-query';
import { api, body, bytes, isNotFound, itemsOf, paging, refresh } from './client';
import { type FileStore, readFile } from './files';
import type { Schemas } from './types';

export type MediaModels = Schemas['MediaModels'];
export type GalleryItem = Schemas['GalleryItem'];

/** Each is loaded whole. */
const PAGE_ITEMS = 24;

export const mediaModelsQuery = queryOptions({
  queryKey: ['media-models'],
  queryFn: () => body(api.GET('/media-models')),
  staleTime: 0,
});

export async function saveMediaModels(models: MediaModels) {
  await api.PUT('/media-models', { body: models });
  await refresh('media-models', 'context');
}

/** It follows the project's files, so it is kept among them. */
export const galleryQuery = (project: string) =>
  infiniteQueryOptions({
    queryKey: ['files', 'gallery', project],
    queryFn: ({ pageParam: after }) =>
      body(
        api.GET('/projects/{project}/gallery', {
          params: { path: { project }, query: { after, limit: PAGE_ITEMS } },
        }),
      ),
    ...paging,
    select: itemsOf,
    staleTime: 0,
  });

export const galleryItemQuery = (project: string, id: string) =>
  queryOptions({
    queryKey: ['files', 'gallery', project, id],
    queryFn: () =>
      body(api.GET('/projects/{project}/gallery/{id}', { params: { path: { project, id } } })),
  });

/** A picture or a video. It lies in the first of `stores` that has it. */
export interface MadeFile {
  /** Tells it from others that were at its path. */
  id: string;
  path: string;
  stores: FileStore[];
}

export const madeFileQuery = ({ id, path, stores }: MadeFile) =>
  queryOptions({
    queryKey: ['made', id],
    async queryFn() {
      for (const store of stores) {
        try {
          return await readFile(store, path);
        } catch (error) {
          if (!isNotFound(error)) throw error;
        }
      }
      throw new Error(`${path} is no longer in the folder.`);
    },
    staleTime: Infinity,
    gcTime: 60_000,
  });

export async function transcribe(chat: string, recording: File, signal: AbortSignal) {
  const request = { params: { query: { chat } }, ...bytes(recording), signal };
  return (await body(api.POST('/voice/transcriptions', request))).text;
}

/** In the voice of the chat's agent. */
export function speak(chat: string, text: string, signal: AbortSignal) {
  const request = { params: { query: { chat } }, body: { text }, signal };
  return body(api.POST('/voice/speech', { ...request, parseAs: 'arrayBuffer' }));
}
