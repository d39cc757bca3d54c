import { useQuery } from '@tanstack/react-query';
import { readyMadeQuery } from '@/api/actions';
import { agentsQuery } from '@/api/agents';

/** The names of the agents that an action can hand work to, by slug. */
export function useRecipients(): Map<string, string> {
  const agents = useQuery(agentsQuery).data ?? [];
  const readyMade = useQuery(readyMadeQuery).data ?? [];
  return new Map([...agents, ...readyMade].map(({ slug, name }) => [slug, name]));
}
