import { Archive, ArchiveRestore } from 'lucide-react';
import { updateProject } from '@/api/projects';
import type { Project } from '@/api/types';
import { offerUndo } from '@/shared/undo';
import { useAction } from '@/shared/useAction';

/** The action that archives a project, or brings it back. */
export function useArchive({ id, name, archived }: Project) {
  const { mutate } = useAction(async () => {
    await updateProject(id, { archived: !archived });
    if (!archived) offerUndo(`Archived “${name}”`, () => updateProject(id, { archived }));
  });
  return {
    label: archived ? 'Unarchive' : 'Archive',
    icon: archived ? ArchiveRestore : Archive,
    run: () => mutate(),
  };
}
