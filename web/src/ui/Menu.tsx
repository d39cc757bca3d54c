import { Ellipsis, type LucideIcon } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import { useRef } from 'react';
import { IconButton } from './Button';

interface Props {
  label: string;
  items: { label: string; icon: LucideIcon; run: () => void }[];
  className?: string;
}

export function Menu({ label, items, className }: Props) {
  // An item runs once the focus is back on the button, so a dialog that it opens returns there.
  const chosen = useRef<() => void>(undefined);
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>
        <IconButton icon={Ellipsis} label={label} className={className} />
      </DropdownMenu.Trigger>
      <DropdownMenu.Content
        align="end"
        sideOffset={4}
        className="floating min-w-40 animate-rise p-1 font-normal text-ink"
        onCloseAutoFocus={() => {
          if (chosen.current) queueMicrotask(chosen.current);
          chosen.current = undefined;
        }}
      >
        {items.map(({ label, icon: Icon, run }) => (
          <DropdownMenu.Item key={label} className="option" onSelect={() => (chosen.current = run)}>
            <Icon className="text-muted" />
            {label}
          </DropdownMenu.Item>
        ))}
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  );
}
