import { useQuery } from '@tanstack/react-query';
import { agentsQuery } from '@/api/agents';
import { type Folder, homeFolder, projectFolder } from '@/api/folders';
import { allProjectsQuery } from '@/api/projects';
import type { Chat } from '@/api/types';

type Placed = Pick<Chat, 'projectId' | 'agentId'>;

export interface Group {
  key: string;
  /** Absent for unbound chats, and for a list that is not grouped. */
  folder?: Folder;
  chats: Chat[];
}

/** For lists whose chats come from many folders. */
export function useFolders() {
  const agents = useQuery(agentsQuery).data ?? [];
  const projects = useQuery(allProjectsQuery()).data ?? [];
  const archived = useQuery(allProjectsQuery({ archived: true })).data ?? [];
  const byName = [...projects, ...archived].sort((a, b) => a.name.localeCompare(b.name));
  const folders = [...byName.map(projectFolder), ...agents.map(homeFolder)];
  const byId = new Map(folders.map((folder) => [folder.id, folder]));
  const folderOf = ({ projectId, agentId }: Placed) => byId.get(projectId ?? agentId ?? '');

  /** Projects by name, then homes, then the unbound. */
  function group(chats: Chat[]): Group[] {
    const groups = new Map([...folders, undefined].map((folder) => [folder, [] as Chat[]]));
    for (const chat of chats) groups.get(folderOf(chat))?.push(chat);
    return [...groups]
      .map(([folder, chats]) => ({ key: folder?.id ?? 'unbound', folder, chats }))
      .filter(({ chats }) => chats.length > 0);
  }

  return { folderOf, group };
}
