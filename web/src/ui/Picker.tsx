import { ChevronsUpDown } from 'lucide-react';
import { Popover } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { Button } from './Button';

interface Props {
  label: string;
  /** The choice as it stands. */
  shown: string;
  icon?: ReactNode;
  title?: string;
  look?: 'plain' | 'quiet';
  disabled?: boolean;
  children: (close: () => void) => ReactNode;
}

/** A button that names a choice, and opens a list to change it. */
export function Picker({ label, shown, icon, children, ...button }: Props) {
  const [open, setOpen] = useState(false);
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger asChild>
        <Button
          title={label}
          {...button}
          aria-label={`${label}: ${shown}`}
          className="max-w-64 min-w-0 shrink! px-2.5! pr-2!"
        >
          {icon}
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
          // A dialog stops all scrolling outside itself, and this is drawn outside.
          onWheel={(event) => event.stopPropagation()}
          onTouchMove={(event) => event.stopPropagation()}
        >
          {children(() => setOpen(false))}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
