import type { Agent } from '@/api/types';

export function AgentRoutines({ agent }: { agent: Agent }) {
  return agent.name;
}
