import { Ellipsis, type LucideIcon } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import { useRef } from 'react';
import { IconButton } from './Button';

export interface MenuItem {
  label: string;
  icon: LucideIcon;
  run: () => void;
}

interface Props {
  label: string;
  items: MenuItem[];
  icon?: LucideIcon;
  className?: string;
}

export function Menu({ label, items, icon = Ellipsis, className }: Props) {
  // An item runs once the focus is back on the button, so a dialog that it opens returns there.
  const chosen = useRef<() => void>(undefined);
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>
        <IconButton icon={icon} label={label} className={className} />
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
