import {
  Braces,
  Copy,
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
  ['search_chats', [Search, 'Search chats for', 'Searched chats for', 'query']],
  ['delete', [Trash2, 'Delete', 'Deleted', 'path']],
  ['copy', [Copy, 'Copy', 'Copied', 'from']],
  ['codemode', [Braces, 'Run code', 'Ran code', 'code']],
  ['bash', [SquareTerminal, 'Run', 'Ran', 'command']],
]);

export interface Summary {
  icon: LucideIcon;
  verb: string;
  subject: string;
  /** The call in full: a command or code as typed, or else its arguments. */
  input: string;
  /** Of `input`, if that is code. */
  language?: string;
}

export function summarize(call: Call, succeeded: boolean): Summary {
  const json = JSON.stringify(call.arguments, null, 2);
  const tool = TOOLS.get(call.name);
  if (!tool) return { icon: Wrench, verb: call.name, subject: '', input: json };

  const [icon, before, after, argument] = tool;
  const text = (name: string) => {
    const value = (call.arguments as Record<string, unknown>)[name];
    return typeof value === 'string' ? value : '';
  };
  const subject = text(argument);
  const summary = { icon, verb: succeeded ? after : before, subject, input: json };
  if (!subject) return call.name === 'ls' ? { ...summary, subject: '.' } : summary;
  switch (call.name) {
    case 'bash':
      return { ...summary, input: `$ ${subject}` };
    case 'copy':
      return { ...summary, subject: `${subject} → ${text('to')}` };
    case 'codemode':
      return { ...summary, input: subject, language: 'javascript' };
    default:
      return summary;
  }
}
