import { useQuery } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import { Forward, Play } from 'lucide-react';
import { offeredQuery, pressAction } from '@/api/actions';
import type { Agent } from '@/api/types';
import { toChat } from '@/shared/links';
import { useAction } from '@/shared/useAction';
import { Button } from '@/ui/Button';

interface Props {
  chatId: string;
  agent: Agent;
  running: boolean;
  onSent: () => void;
}

/** The buttons of a chat's agent whose conditions hold. */
export function Actions({ chatId, agent, running, onSent }: Props) {
  const navigate = useNavigate();
  const offered = useQuery(offeredQuery(chatId, agent.actions)).data;
  const press = useAction(async (id: string) => {
    const to = await pressAction(chatId, id);
    if (to === chatId) onSent();
    else await navigate(toChat(to));
  }, chatId);
  if (!offered?.length) return null;
  return (
    <div
      role="group"
      aria-label={`${agent.name} offers`}
      className="-m-1 mb-1 flex max-h-30 flex-wrap gap-2 overflow-y-auto p-1"
    >
      {offered.map(({ id, label, prompt, agent: other }) => (
        <Button
          key={id}
          icon={other ? Forward : Play}
          title={other ? `Starts a new chat with ${other}: ${prompt}` : prompt}
          disabled={running || press.isPending}
          busy={press.isPending && press.variables === id}
          className="max-w-full animate-rise rounded-full!"
          onClick={() => press.mutate(id)}
        >
          <span className="truncate">
            {label}
            {other && <span className="font-normal text-muted"> with {other}</span>}
          </span>
        </Button>
      ))}
    </div>
  );
}
