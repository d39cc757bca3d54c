import { Bot, Folder as FolderIcon, FolderX, House } from 'lucide-react';
import type { Folder } from '@/api/folders';
import type { Agent } from '@/api/types';

/** An agent's emoji, in the room of an icon. */
export function Avatar({ agent: { avatar } }: { agent: Agent }) {
  if (!avatar) return <Bot className="text-muted" />;
  return (
    <span aria-hidden className="flex size-4 shrink-0 items-center justify-center text-base/none">
      {avatar}
    </span>
  );
}

export function FolderMark({ folder: { agent, project } }: { folder: Folder }) {
  if (agent && !agent.isFirst) return <Avatar agent={agent} />;
  const Icon = !project ? House : project.missing ? FolderX : FolderIcon;
  return <Icon className="text-muted" />;
}
