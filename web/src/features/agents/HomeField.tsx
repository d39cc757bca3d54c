import { hasProjects } from '@/api/parts';
import { useMe } from '@/api/session';
import type { Agent } from '@/api/types';
import { Choice } from '@/ui/Choice';

type Home = Agent['home'];

export const HOMES: Record<Home, { label: string; detail: string }> = {
  folder: { label: 'A folder', detail: 'Its own files and memory, and a shell.' },
  drive: {
    label: 'The drive',
    detail:
      'The organization’s shared files, which every member can edit, and no shell. Only one agent can live there.',
  },
  none: { label: 'None', detail: 'No files or memory of its own.' },
};

interface Props {
  /** The home that it has now, if it exists. */
  present?: Home;
  value: Home;
  onChange: (home: Home) => void;
}

export function HomeField({ present, value, onChange }: Props) {
  const showsDrive = !useMe().alone || present === 'drive';
  const offered: Home[] = showsDrive ? ['folder', 'drive', 'none'] : ['folder', 'none'];
  return (
    <div className="space-y-1.5">
      <p className="font-medium">Home</p>
      <Choice
        label="Home"
        options={offered.map((home) => ({ value: home, label: HOMES[home].label }))}
        value={value}
        onChange={onChange}
        className="auto-cols-fr grid-flow-col"
      />
      <p className="text-xs text-muted">
        {HOMES[value].detail}
        {value === 'drive' &&
          hasProjects() &&
          ' It works only in projects that are open to everyone.'}
        {present && ![value, 'none'].includes(present) && ' Its present files stay where they are.'}
      </p>
    </div>
  );
}
