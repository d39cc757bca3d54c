import { Bot, Folder as FolderIcon, FolderX, House } from 'lucide-react';
import type { Folder } from '@/api/folders';
import type { Agent } from '@/api/types';
import { marked } from '@/lib/accent';

/** An agent's emoji, in the room of an icon. */
export function Avatar({ agent: { avatar } }: { agent: Pick<Agent, 'avatar'> }) {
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
  if (!project?.color) return <Icon className="text-muted" />;
  return <Icon {...marked(project.color)} className="fill-current/25 text-(--mark)!" />;
}

/** A folder's name, on its colour if it has one. */
export function FolderChip({ folder: { name, project } }: { folder: Folder }) {
  if (!project?.color) return <span className="truncate">{name}</span>;
  return (
    <span
      {...marked(project.color)}
      className="flex min-w-0 items-center gap-1.5 rounded-full bg-(--mark)/15 px-2 py-px text-ink"
    >
      <span className="size-2 shrink-0 rounded-full bg-(--mark)" />
      <span className="truncate">{name}</span>
    </span>
  );
}
