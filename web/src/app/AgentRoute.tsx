import { lazy } from 'react';
import { AgentPage } from '@/features/agents/AgentPage';

const Routines = lazy(async () => ({
  default: (await import('@/features/routines/AgentRoutines')).AgentRoutines,
}));

export function AgentRoute() {
  return <AgentPage Routines={Routines} />;
}
