import {
  FilePlus,
  FileSearch,
  FileText,
  FolderOpen,
  type LucideIcon,
  Pencil,
  Search,
  SquareTerminal,
  Trash2,
  Wrench,
} from 'lucide-react';
import type { Call } from '@/api/types';

/** Each tool's icon, its verb before and after success, and the argument that it acts on. */
const TOOLS = new Map<string, [LucideIcon, string, string, string]>([
  ['read', [FileText, 'Read', 'Read', 'path']],
  ['write', [FilePlus, 'Write', 'Wrote', 'path']],
  ['edit', [Pencil, 'Edit', 'Edited', 'path']],
  ['ls', [FolderOpen, 'List', 'Listed', 'path']],
  ['find', [FileSearch, 'Look for', 'Looked for', 'pattern']],
  ['grep', [Search, 'Search for', 'Searched for', 'pattern']],
  ['delete', [Trash2, 'Delete', 'Deleted', 'path']],
  ['bash', [SquareTerminal, 'Run', 'Ran', 'command']],
]);

export interface Summary {
  icon: LucideIcon;
  verb: string;
  subject: string;
  /** The call in full: a command as typed, or else its arguments. */
  input: string;
}

export function summarize(call: Call, succeeded: boolean): Summary {
  const json = JSON.stringify(call.arguments, null, 2);
  const tool = TOOLS.get(call.name);
  if (!tool) return { icon: Wrench, verb: call.name, subject: '', input: json };

  const [icon, before, after, argument] = tool;
  const value = (call.arguments as Record<string, unknown>)[argument];
  const subject = typeof value === 'string' ? value : call.name === 'ls' ? '.' : '';
  const input = call.name === 'bash' && subject ? `$ ${subject}` : json;
  return { icon, verb: succeeded ? after : before, subject, input };
}
