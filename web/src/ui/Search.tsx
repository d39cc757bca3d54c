import { Command } from 'cmdk';
import { SearchIcon } from 'lucide-react';
import type { ComponentProps } from 'react';

/** Keeps the items whose keywords hold every word typed, in the order given, and those with none. */
function everyWord(_value: string, search: string, keywords: string[] = []) {
  const text = keywords.join(' ').toLowerCase();
  const words = search.toLowerCase().split(/\s+/);
  return Number(keywords.length === 0 || words.every((word) => text.includes(word)));
}

interface Props extends ComponentProps<typeof Command> {
  label: string;
  search: string;
  onSearch: (search: string) => void;
  /** What to say when no item is left. */
  empty?: string;
}

/** A list of `Command.Item`s under a search box. */
export function Search({ label, search, onSearch, empty, children, ...rest }: Props) {
  return (
    <Command label={label} filter={everyWord} vimBindings={false} loop {...rest}>
      <div className="flex items-center gap-2 border-b px-3.5">
        <SearchIcon className="text-muted" />
        <Command.Input
          autoFocus
          value={search}
          onValueChange={onSearch}
          placeholder={`${label}…`}
          className="h-11 min-w-0 grow outline-none pointer-coarse:text-[1rem]"
        />
      </div>
      <Command.List className="max-h-[min(22rem,45dvh)] scroll-py-1.5 overflow-y-auto p-1.5 **:[[cmdk-group-heading]]:px-2 **:[[cmdk-group-heading]]:pt-2 **:[[cmdk-group-heading]]:pb-1 **:[[cmdk-group-heading]]:text-xs **:[[cmdk-group-heading]]:text-muted">
        {children}
      </Command.List>
      {empty && <Command.Empty className="p-6 pt-3 text-center text-muted">{empty}</Command.Empty>}
    </Command>
  );
}
