import { useQuery } from '@tanstack/react-query';
import { MapPin } from 'lucide-react';
import { Popover } from 'radix-ui';
import { locationQuery } from '@/api/browse';
import type { Browsed } from '@/api/versions';
import { IconButton } from '@/ui/Button';
import { CopyButton } from '@/ui/CopyButton';

/** Where something lies on the server, which only the install's owner is told. */
export function Pin({ folder, path }: { folder: Browsed; path: string }) {
  const root = useQuery(locationQuery(folder)).data?.path;
  if (!root) return null;
  const full = path ? `${root}/${path}` : root;
  return (
    <Popover.Root>
      <Popover.Trigger asChild>
        <IconButton
          icon={MapPin}
          label={`Full path of the ${path ? 'file' : 'folder'}`}
          className="*:size-3.5!"
        />
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label="Full path"
          align="start"
          sideOffset={4}
          collisionPadding={12}
          className="floating flex max-w-[min(28rem,100vw-1.5rem)] animate-rise items-center gap-2 py-1.5 pr-1.5 pl-3"
        >
          <code className="text-xs/5 wrap-anywhere select-all">{full}</code>
          <CopyButton label="Copy the path" text={full} />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
