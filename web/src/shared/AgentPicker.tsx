import { useQuery } from '@tanstack/react-query';
import { BotOff } from 'lucide-react';
import { agentsQuery } from '@/api/agents';
import { Picker } from '@/ui/Picker';
import { type Pickable, PickList } from '@/ui/PickList';
import { Loaded } from '@/ui/States';
import { Avatar } from './Avatar';

export const BLANK_SLATE = {
  id: 'none',
  label: 'Blank slate',
  detail: 'No agent. Chats get only what the project holds.',
  icon: <BotOff className="text-muted" />,
};

interface Props {
  /** An agent's id, or that of `BLANK_SLATE`. */
  value: string;
  onChange: (id: string) => void;
  /** Whether a blank slate is a choice too. */
  optional?: boolean;
}

/** Every agent as a choice, after a blank slate if that is one. */
export function useAgentChoices(optional = false) {
  return useQuery({
    ...agentsQuery,
    select: (agents): Pickable[] => [
      ...(optional ? [BLANK_SLATE] : []),
      ...agents.map((agent) => ({
        id: agent.id,
        label: agent.name,
        detail: agent.goal,
        icon: <Avatar agent={agent} />,
      })),
    ],
  });
}

export function AgentPicker({ value, onChange, optional }: Props) {
  const query = useAgentChoices(optional);
  const chosen = query.data?.find(({ id }) => id === value);
  return (
    <Picker label="Agent" shown={chosen?.label ?? 'Agent'} icon={chosen?.icon}>
      {(close) => (
        <Loaded query={query}>
          {(items) => (
            <PickList
              label="Search agents"
              items={items}
              value={value}
              onPick={({ id }) => {
                close();
                onChange(id);
              }}
            />
          )}
        </Loaded>
      )}
    </Picker>
  );
}
