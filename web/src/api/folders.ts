import { useQuery } from '@tanstack/react-query';
import { homeQuery, updateAgent } from './agents';
import { projectQuery, updateProject } from './projects';
import type { Agent, Chat, Project } from './types';

/** Where a chat works: a project, or an agent's home. */
export interface Folder {
  id: string;
  name: string;
  network: Project['network'];
  /** Absent for a home. */
  project?: Project;
}

export function homeFolder({ id, network }: Agent): Folder {
  return { id, name: 'Home', network };
}

export function projectFolder(project: Project): Folder {
  return { id: project.id, name: project.name, network: project.network, project };
}

export function useFolderOf({ projectId }: Chat): Folder | undefined {
  const home = useQuery({ ...homeQuery, select: homeFolder, enabled: !projectId });
  const project = useQuery({
    ...projectQuery(projectId ?? ''),
    select: projectFolder,
    enabled: !!projectId,
  });
  return projectId ? project.data : home.data;
}

export function setNetwork(folder: Folder, network: Folder['network']) {
  return (folder.project ? updateProject : updateAgent)(folder.id, { network });
}
