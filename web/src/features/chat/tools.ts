import {
  Activity,
  BookMarked,
  BookOpen,
  Braces,
  CalendarClock,
  Copy,
  FilePlus,
  FileSearch,
  FileText,
  FolderOpen,
  FolderPlus,
  Globe,
  Image,
  ListOrdered,
  type LucideIcon,
  MessageSquareWarning,
  Network,
  Pencil,
  Plug,
  Search,
  ShieldOff,
  SquareTerminal,
  Trash2,
  UserCheck,
  Wrench,
} from 'lucide-react';
import type { Call } from '@/api/types';

/** An icon, the verb before and after success, and the argument that is acted on. */
type Wording = [LucideIcon, string, string, string];

const TOOLS = new Map<string, Wording>([
  ['read', [FileText, 'Read', 'Read', 'path']],
  ['write', [FilePlus, 'Write', 'Wrote', 'path']],
  ['edit', [Pencil, 'Edit', 'Edited', 'path']],
  ['ls', [FolderOpen, 'List', 'Listed', 'path']],
  ['find', [FileSearch, 'Look for', 'Looked for', 'pattern']],
  ['grep', [Search, 'Search for', 'Searched for', 'pattern']],
  ['search_chats', [Search, 'Search chats for', 'Searched chats for', 'query']],
  ['delete', [Trash2, 'Delete', 'Deleted', 'path']],
  ['copy', [Copy, 'Copy', 'Copied', 'from']],
  ['make_picture', [Image, 'Make a picture', 'Made a picture', 'prompt']],
  ['make_video', [Image, 'Make a video', 'Made a video', 'prompt']],
  ['codemode', [Braces, 'Run code', 'Ran code', 'code']],
  ['bash', [SquareTerminal, 'Run', 'Ran', 'command']],
  ['web_fetch', [Globe, 'Fetch', 'Fetched', 'url']],
  ['web_search', [Globe, 'Search the web for', 'Searched the web for', 'query']],
  ['create_project', [FolderPlus, 'Set up the project', 'Set up the project', 'name']],
  ['propose_routine', [CalendarClock, 'Propose the routine', 'Proposed the routine', 'name']],
  ['sub_agents', [Network, 'Hand work over', 'Handed work over', '']],
  ['mark_stages', [ListOrdered, 'Mark stages', 'Marked stages', '']],
  ['raise_decision', [UserCheck, 'Ask for a decision', 'Asked for a decision', 'question']],
  ['skill', [BookOpen, 'Open the skill', 'Opened the skill', 'name']],
  ['remember', [BookMarked, 'Remember', 'Remembered', 'text']],
  ['recall', [BookMarked, 'Search memory for', 'Searched memory for', 'query']],
  ['load_tools', [Wrench, 'Load tools', 'Loaded tools', 'names']],
  ['report', [MessageSquareWarning, 'Report', 'Reported', 'text']],
]);

type Arguments = Record<string, unknown>;

/** With some tools, the arguments decide what is done. */
function wordingOf(
  name: string,
  { outside, background, stop, id }: Arguments,
): Wording | undefined {
  if (name === 'bash' && outside)
    return [ShieldOff, 'Run outside the boundary', 'Ran outside the boundary', 'command'];
  if (name === 'bash' && background) return [Activity, 'Start a job', 'Started a job', 'command'];
  if (name !== 'job') return TOOLS.get(name);
  if (stop) return [Activity, 'Stop the job', 'Stopped the job', 'id'];
  return id
    ? [Activity, 'Read the job', 'Read the job', 'id']
    : [Activity, 'List the jobs', 'Listed the jobs', 'id'];
}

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
  // A model may send any JSON at all.
  const given = (call.arguments ?? {}) as Arguments;
  const [, connector, its] = /^mcp__(.+?)__(.+)/.exec(call.name) ?? [];
  if (its) return { icon: Plug, verb: `${connector}:`, subject: its, input: json };
  const tool = wordingOf(call.name, given);
  if (!tool) return { icon: Wrench, verb: call.name, subject: '', input: json };

  const [icon, before, after, argument] = tool;
  const text = (name: string) => {
    const values: unknown[] = [given[name]].flat();
    return values
      .filter((value) => typeof value === 'string' || typeof value === 'number')
      .join(', ');
  };
  const subject = text(argument);
  const summary = { icon, verb: succeeded ? after : before, subject, input: json };
  if (!subject) return call.name === 'ls' ? { ...summary, subject: '.' } : summary;
  switch (call.name) {
    case 'bash':
      return { ...summary, input: `$ ${subject}` };
    case 'copy':
      return { ...summary, subject: `${subject} → ${text('to')}` };
    case 'create_project':
      return text('folder') ? { ...summary, subject: `${subject} (${text('folder')})` } : summary;
    case 'skill':
      return text('file') ? { ...summary, subject: `${subject}/${text('file')}` } : summary;
    case 'codemode':
      return { ...summary, input: subject, language: 'javascript' };
    default:
      return summary;
  }
}
