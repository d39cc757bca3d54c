import { useQuery } from '@tanstack/react-query';
import { BotOff, Compass, Folder as FolderIcon, House } from 'lucide-react';
import { Suspense, useEffect } from 'react';
import { hold } from '@/api/blanks';
import { pickProject, updateChat } from '@/api/chats';
import { type Folder, useChatAgent } from '@/api/folders';
import { modeQuery, modesQuery } from '@/api/modes';
import { hasProjects } from '@/api/parts';
import { allProjectsQuery } from '@/api/projects';
import type { Chat, Project } from '@/api/types';
import { Avatar } from '@/shared/Avatar';
import { useAction } from '@/shared/useAction';
import { Picker } from '@/ui/Picker';
import { PickList } from '@/ui/PickList';
import { Loaded } from '@/ui/States';
import { AgentList } from './lazy';

const NO_PROJECT = {
  id: 'none',
  label: 'No project',
  detail: 'Work in the agent’s home.',
  icon: <House className="text-muted" />,
  project: undefined,
};

/** Where a chat works, with whom and how. These are picked before its first message. */
export function StartPickers({ chat, folder }: { chat: Chat; folder: Folder }) {
  useEffect(() => void hold(chat.id), [chat.id]);
  return (
    <div className="flex items-center gap-x-0.5 border-b px-1.5 py-1 max-sm:[&_button>svg:last-child]:hidden">
      {hasProjects() && <ProjectPicker chat={chat} folder={folder} />}
      <AgentPicker chat={chat} folder={folder} />
      <ModePicker chat={chat} />
    </div>
  );
}

function ProjectPicker({ chat, folder: { project, agent } }: { chat: Chat; folder: Folder }) {
  const query = useQuery(allProjectsQuery());
  // One with no home was picked to work somewhere else.
  const along = agent?.home === 'none' && !agent.isDefault ? agent.id : undefined;
  const move = useAction((to: Project | undefined) => pickProject(chat.id, to, along), chat.id);
  const icon = <FolderIcon className="text-muted" />;
  return (
    <Picker label="Project" look="quiet" icon={icon} shown={project?.name ?? NO_PROJECT.label}>
      {(close) => (
        <Loaded query={query}>
          {(projects) => (
            <PickList
              label="Search projects"
              items={[
                NO_PROJECT,
                ...projects.map((project) => ({
                  id: project.id,
                  label: project.name,
                  icon,
                  project,
                })),
              ]}
              value={project?.id ?? NO_PROJECT.id}
              onPick={(picked) => {
                close();
                if (picked.project?.id !== project?.id) move.mutate(picked.project);
              }}
            />
          )}
        </Loaded>
      )}
    </Picker>
  );
}

/** In a project the pick is for this chat alone. Elsewhere it moves the chat to that agent's home. */
function AgentPicker({ chat, folder }: { chat: Chat; folder: Folder }) {
  const agent = useChatAgent(chat, folder);
  const pick = useAction(
    (key: string) => updateChat(chat.id, folder.project ? { withAgent: key } : { agent: key }),
    chat.id,
  );
  return (
    <Picker
      label="Agent"
      look="quiet"
      icon={agent ? <Avatar agent={agent} /> : <BotOff />}
      shown={agent?.name ?? 'Blank slate'}
    >
      {(close) => (
        <Suspense>
          <AgentList chat={chat} folder={folder} onPick={pick.mutate} onClose={close} />
        </Suspense>
      )}
    </Picker>
  );
}

function ModePicker({ chat }: { chat: Chat }) {
  const query = useQuery(modesQuery);
  const listed = query.data?.find(({ id }) => id === chat.mode);
  const deleted = useQuery({ ...modeQuery(chat.mode), enabled: query.isSuccess && !listed }).data;
  const setMode = useAction((mode: string) => updateChat(chat.id, { mode }), chat.id);
  return (
    <Picker
      label="Mode"
      look="quiet"
      icon={<Compass />}
      shown={(listed ?? deleted)?.name ?? 'Mode'}
    >
      {(close) => (
        <Loaded query={query}>
          {(modes) => (
            <PickList
              label="Search modes"
              items={modes.map(({ id, name, description }) => ({
                id,
                label: name,
                detail: description,
              }))}
              value={chat.mode}
              onPick={({ id }) => {
                close();
                setMode.mutate(id);
              }}
            />
          )}
        </Loaded>
      )}
    </Picker>
  );
}
