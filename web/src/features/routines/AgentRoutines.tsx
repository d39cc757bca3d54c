import { agentLayer } from '@/api/tools';
import type { Agent } from '@/api/types';
import { Heartbeat } from './Heartbeat';
import { Routines } from './Routines';

export function AgentRoutines({ agent }: { agent: Agent }) {
  return (
    <>
      <Routines
        folder={agent.id}
        layer={agentLayer(agent.id)}
        lead="Prompts that run by themselves in this agent’s home. Their answers come to the Inbox."
      />
      <Heartbeat agent={agent} />
    </>
  );
}
