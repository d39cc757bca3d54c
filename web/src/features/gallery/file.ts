import { projectStore } from '@/api/files';
import type { GalleryItem, MadeFile } from '@/api/media';

export const storeOf = (item: GalleryItem) => projectStore(item.projectId, 'files');

export const fileOf = (item: GalleryItem): MadeFile => ({
  id: item.id,
  path: item.path,
  stores: [storeOf(item)],
});
