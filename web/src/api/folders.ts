import { useQuery } from '@tanstack/react-query';
import { agentsQuery, updateAgent } from './agents';
import { hasProjects } from './parts';
import { agentLinkQuery, projectQuery, updateProject } from './projects';
import type { Agent, Chat, Project } from './types';

export type Rights = Project['rights'];

/** Where a chat works: a project, or an agent's home. */
export interface Folder {
  /** In the panels of a chat on a private copy, that of the copy. */
  id: string;
  name: string;
  rights: Rights;
  /** Absent for a home. */
  project?: Project;
  /** Whose home it is. Absent for a project. */
  agent?: Agent;
}

export function homeFolder(agent: Agent): Folder {
  return { id: agent.id, name: agent.isFirst ? 'Home' : agent.name, rights: agent.rights, agent };
}

export function projectFolder(project: Project): Folder {
  return { id: project.id, name: project.name, rights: project.rights, project };
}

/** How a request names a folder. */
export function placeOf({ id, project }: Folder) {
  return project ? { projectId: id } : { agent: id };
}

/** Its project or agent was deleted, or projects are switched off, so it can only be read or moved. */
export function isUnbound({ projectId, agentId }: Chat): boolean {
  return !agentId && !(projectId && hasProjects());
}

export function useAgent(id: string | null | undefined): Agent | undefined {
  return useQuery(agentsQuery).data?.find((agent) => agent.id === id);
}

/** A project's agent, unless that is withheld from it, as only the drive's agent can be. */
export function useServingAgent(project: Project | undefined): Agent | undefined {
  const linked = useAgent(project?.agentId);
  const onDrive = linked?.home === 'drive';
  const link = useQuery({ ...agentLinkQuery(project?.id ?? ''), enabled: onDrive }).data;
  return onDrive && link?.withheld ? undefined : linked;
}

/** In a project, the agent that was placed or picked, if the chat does not follow the project's link. */
export const ownAgentOf = ({ origin, withAgent }: Chat) =>
  origin && 'agent' in origin ? origin.agent : withAgent;

/** Who works in a chat. */
export function useChatAgent(chat: Chat, folder?: Folder): Agent | undefined {
  const linked = useServingAgent(folder?.project);
  return useAgent(chat.agentId ?? ownAgentOf(chat) ?? linked?.id);
}

export function useFolderOf({ projectId, agentId }: Chat): Folder | undefined {
  const home = useQuery({
    ...agentsQuery,
    select: (agents) => agents.map(homeFolder).find(({ id }) => id === agentId),
  });
  const project = useQuery({
    ...projectQuery(projectId ?? ''),
    select: projectFolder,
    enabled: !!projectId && hasProjects(),
  });
  return projectId ? project.data : home.data;
}

/** What is left out stays as it is. */
export function changeRights(folder: Folder, rights: Partial<Rights>) {
  return (folder.project ? updateProject : updateAgent)(folder.project?.id ?? folder.id, {
    rights,
  });
}
