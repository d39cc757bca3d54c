import { lazyRouteComponent } from '@tanstack/react-router';

// These load when they are needed. Unlike React's `lazy`, one that was preloaded draws at once.

/** With it comes Markdown, a fifth of the app, which an empty chat can do without. */
export const Rows = lazyRouteComponent(() => import('./Rows'), 'Rows');

export const SidePanel = lazyRouteComponent(() => import('./SidePanel'), 'SidePanel');

export const RunChangesBar = lazyRouteComponent(() => import('./RunChangesBar'), 'RunChangesBar');

export const UndoMemory = lazyRouteComponent(() => import('./RunChangesBar'), 'UndoMemory');

export const Made = lazyRouteComponent(() => import('./Made'), 'Made');

export const ProposedRoutine = lazyRouteComponent(
  () => import('./ProposedRoutine'),
  'ProposedRoutine',
);

export const VoiceMode = lazyRouteComponent(() => import('./voice/VoiceMode'), 'VoiceMode');

export const RunHold = lazyRouteComponent(() => import('./RunHold'), 'RunHold');

export const Stages = lazyRouteComponent(() => import('./Stages'), 'Stages');

export const SubAgentNotice = lazyRouteComponent(
  () => import('./SubAgentNotice'),
  'SubAgentNotice',
);

export const ChatProposal = lazyRouteComponent(() => import('./PrivateCopy'), 'ChatProposal');

export const CopySwitch = lazyRouteComponent(() => import('./CopySwitch'), 'CopySwitch');

export const Origin = lazyRouteComponent(() => import('./Origin'), 'Origin');

export const Actions = lazyRouteComponent(() => import('./Actions'), 'Actions');

export const AgentList = lazyRouteComponent(() => import('./ChatAgent'), 'AgentList');

export const WithAgent = lazyRouteComponent(() => import('./ChatAgent'), 'WithAgent');
