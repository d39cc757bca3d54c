import { useQuery } from '@tanstack/react-query';
import { Link, useNavigate } from '@tanstack/react-router';
import { BotOff, Link2 } from 'lucide-react';
import { readyMadeQuery } from '@/api/actions';
import { type Folder, useAgent, useServingAgent } from '@/api/folders';
import type { Chat } from '@/api/types';
import { BLANK_SLATE, useAgentChoices } from '@/shared/AgentPicker';
import { Avatar } from '@/shared/Avatar';
import { toAgent, toProject } from '@/shared/links';
import { Badge } from '@/ui/Badge';
import { type Pickable, PickList } from '@/ui/PickList';
import { Loaded } from '@/ui/States';

const PROJECTS = 'the project’s';

const LINK = {
  id: 'the link',
  label: 'Change the project’s agent…',
  detail: 'For all its chats, with that agent’s memory.',
  icon: <Link2 className="text-muted" />,
};

interface Props {
  chat: Chat;
  folder: Folder;
  /** With an id or a slug, or with nothing to follow the project. */
  onPick: (agent: string) => void;
  onClose: () => void;
}

/** Who can have a chat: the project's agent, any other, or a ready-made one that is added as it is picked. */
export function AgentList({ chat, folder: { id, project }, onPick, onClose }: Props) {
  const navigate = useNavigate();
  const query = useAgentChoices();
  const linked = useServingAgent(project);
  const readyMade = (useQuery(readyMadeQuery).data ?? []).map((its) => ({
    id: its.slug,
    label: its.name,
    detail: its.description,
    icon: <Avatar agent={its} />,
  }));
  const usual: Pickable = {
    ...BLANK_SLATE,
    ...(linked && {
      label: linked.name,
      detail: 'The project’s agent.',
      icon: <Avatar agent={linked} />,
    }),
    id: PROJECTS,
  };
  const own = chat.withAgent === linked?.id ? null : chat.withAgent;
  return (
    <Loaded query={query}>
      {(agents) => {
        const others = [...agents.filter((agent) => agent.id !== linked?.id), ...readyMade];
        return (
          <PickList
            label="Search agents"
            items={project ? [usual, ...others, LINK] : others}
            value={project ? (own ?? PROJECTS) : id}
            onPick={(picked) => {
              onClose();
              if (project && picked === LINK) void navigate(toProject(project, 'agent'));
              else onPick(picked === usual ? '' : picked.id);
            }}
          />
        );
      }}
    </Loaded>
  );
}

/** Names the agent of a chat that does not follow its project. */
export function WithAgent({ id }: { id: string }) {
  const agent = useAgent(id);
  if (!agent) return <BotOff role="img" aria-label="Its agent is gone" className="text-muted" />;
  return (
    <Link
      {...toAgent(agent)}
      title="Open this chat’s agent"
      className="flex min-h-7 shrink-0 items-center rounded-md"
    >
      <Badge>
        <Avatar agent={agent} />
        <span className="max-w-24 truncate max-sm:sr-only">{agent.name}</span>
      </Badge>
    </Link>
  );
}
