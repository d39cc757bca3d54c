import { useQueries, useQuery } from '@tanstack/react-query';
import { Command } from 'cmdk';
import { Check, ChevronsUpDown } from 'lucide-react';
import { Popover } from 'radix-ui';
import { useState } from 'react';
import { modelsQuery, providersQuery } from '@/api/providers';
import { splitModel } from '@/lib/format';
import { Button } from '@/ui/Button';
import { Search } from '@/ui/Search';

interface Props {
  label: string;
  /** `provider/name`. With none, the server chooses. */
  value: string | null | undefined;
  onChange: (model: string) => void;
  look?: 'plain' | 'quiet';
  disabled?: boolean;
}

export function ModelPicker({ label, value, onChange, look, disabled }: Props) {
  const [open, setOpen] = useState(false);
  const shown = value ? splitModel(value).name : 'Automatic';
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger asChild>
        <Button
          look={look}
          disabled={disabled}
          aria-label={`${label}: ${shown}`}
          title={value ?? undefined}
          className="max-w-64 min-w-0 shrink! pr-2"
        >
          <span className="truncate">{shown}</span>
          <ChevronsUpDown className="size-3.5 text-muted" />
        </Button>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label={label}
          align="start"
          sideOffset={6}
          collisionPadding={12}
          className="floating w-80 max-w-[calc(100vw-1.5rem)] animate-rise"
        >
          <ModelList
            value={value}
            onChange={(model) => {
              setOpen(false);
              onChange(model);
            }}
          />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

/** Every provider's models. A name that none of them lists can be typed. */
function ModelList({ value, onChange }: Pick<Props, 'value' | 'onChange'>) {
  const [search, setSearch] = useState('');
  const providers = useQuery(providersQuery);
  const names = providers.data?.map(({ name }) => name) ?? [];
  const lists = useQueries({ queries: names.map(modelsQuery) });

  const typed = search.trim();
  const spellings = names.includes(splitModel(typed).provider)
    ? [typed]
    : names.map((name) => `${name}/${typed}`);
  const unlisted = spellings.filter(
    (model) => /\/\S+$/.test(model) && !lists.some(({ data }) => data?.items.includes(model)),
  );
  const failure = [providers, ...lists].find(({ error }) => error)?.error;
  const loading = [providers, ...lists].some(({ isPending }) => isPending);

  return (
    <>
      <Search
        label="Search or type a model"
        search={search}
        onSearch={setSearch}
        defaultValue={value ?? undefined}
      >
        {names.map((provider, index) => (
          <Command.Group key={provider} heading={provider}>
            {lists[index]?.data?.items.map((model) => (
              <Command.Item
                key={model}
                value={model}
                keywords={[model]}
                onSelect={() => onChange(model)}
                className="option"
              >
                <span className="grow truncate">{splitModel(model).name}</span>
                {model === value && <Check className="text-accent" />}
              </Command.Item>
            ))}
          </Command.Group>
        ))}
        <Command.Group forceMount value="typed">
          {unlisted.map((model) => (
            <Command.Item
              key={model}
              value={model}
              onSelect={() => onChange(model)}
              className="option"
            >
              <span className="truncate">Use “{model}”</span>
            </Command.Item>
          ))}
        </Command.Group>
      </Search>
      <p role="status" className="border-t px-3.5 py-2 text-xs text-muted empty:hidden">
        {failure?.message ?? (loading && 'Loading models…')}
        {providers.data?.length === 0 && 'Add a provider in Settings first.'}
      </p>
    </>
  );
}
