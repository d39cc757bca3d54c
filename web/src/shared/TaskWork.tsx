import { Link } from '@tanstack/react-router';
import { FileText } from 'lucide-react';
import { type ComponentProps, type ReactNode, useMemo } from 'react';
import type { Cost, Placement, Save } from '@/api/tasks';
import { formatBytes, formatCost, formatCount } from '@/lib/format';
import { fileUnder } from '@/lib/paths';
import { Badge } from '@/ui/Badge';
import { Exact } from './Exact';
import { toTask } from './links';
import { Markdown, Outside } from './Markdown';

/** Opens a file of the task's Library beside its page. */
const toFile = (task: string, file: string) => ({ ...toTask(task), search: { file } });

/** Nothing, until a model has been asked. */
export function costOf({ usage, usd }: Cost): string | undefined {
  const tokens = usage.input + usage.output;
  return tokens > 0 ? `${formatCount(tokens)} tokens · ${formatCost(usd)}` : undefined;
}

export const savesOf = ({ runIds }: Placement, saves: Save[]) =>
  saves.filter(({ runId }) => runId && runIds.includes(runId));

/** A placement's final answer. Its links to `library:` open the task's files. */
export function Answer({ task, text }: { task: string; text: string }) {
  const among = useMemo(
    () => ({
      a({ href, children }: ComponentProps<'a'>) {
        const file = fileUnder('library:', href);
        return file ? (
          <Link {...toFile(task, file)}>{children}</Link>
        ) : (
          <Outside href={href}>{children}</Outside>
        );
      },
    }),
    [task],
  );
  return <Markdown text={text} among={among} />;
}

interface SavesProps {
  task: string;
  saves: Save[];
  /** What can be done with one that is handed on. */
  actions?: (save: Save) => ReactNode;
}

export function Saves({ task, saves, actions }: SavesProps) {
  if (saves.length === 0) return null;
  return (
    <ul aria-label="Library files" className="max-h-80 divide-y overflow-y-auto rounded-lg border">
      {saves.map((save) => (
        <li
          key={save.version}
          className="relative flex min-h-9 items-center gap-2 pr-1 pl-3 hover:bg-tint has-aria-[current=page]:bg-tint"
        >
          <FileText className="text-muted" />
          <Link
            {...toFile(task, save.path)}
            title={save.path}
            className="truncate font-medium outline-none after:absolute after:inset-0 after:rounded-md after:-outline-offset-2 after:outline-accent focus-visible:after:outline-2 focus-visible:after:outline-solid"
          >
            <Exact text={save.path} />
          </Link>
          {save.isEdited && <Badge>Edited</Badge>}
          {!save.isCurrent && <Badge>Changed since</Badge>}
          <span className="ml-auto shrink-0 pr-2 text-xs text-muted tabular-nums">
            {formatBytes(save.size)}
          </span>
          {save.isCurrent && actions?.(save)}
        </li>
      ))}
    </ul>
  );
}
