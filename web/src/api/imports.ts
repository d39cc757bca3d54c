import { api, body, bytes } from './client';
import type { Schemas } from './types';

export type Import = Schemas['Import'];
export type ImportGroup = Schemas['ImportGroup'];

export const MAX_IMPORT_BYTES = 10 * 1024 ** 3;

const at = (id: string, agent?: string) => ({ params: { path: { id }, query: { agent } } });

export const uploadImport = (file: File) => body(api.POST('/imports', bytes(file)));

/** An agent's name that is new makes one. */
export const previewImport = (id: string, agent: string) =>
  body(api.GET('/imports/{id}', at(id, agent)));

export const runImport = ({ id, agent }: Import) =>
  body(api.POST('/imports/{id}', at(id, agent ?? undefined)));

/** The server removes it after a day anyway. */
export function discardImport(id: string) {
  api.DELETE('/imports/{id}', { params: { path: { id } } }).catch(() => undefined);
}
