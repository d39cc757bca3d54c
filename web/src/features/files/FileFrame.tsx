import { ArrowLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { nameOf, parentOf } from '@/lib/paths';
import { IconButton } from '@/ui/Button';
import { useOpenFile } from './useOpenFile';

interface Props {
  path: string;
  /** Follows the name. */
  bar: ReactNode;
  children: ReactNode;
}

/** The open file, under its name and the way back. */
export function FileFrame({ path, bar, children }: Props) {
  const { open } = useOpenFile();
  return (
    <div
      data-file
      role="group"
      aria-label={path}
      tabIndex={-1}
      className="flex min-h-0 min-w-0 grow flex-col outline-none"
    >
      <div className="flex h-11 shrink-0 items-center gap-1 border-b pr-3 pl-2">
        <IconButton icon={ArrowLeft} label="Close the file" onClick={() => open()} />
        <p title={path} className="flex min-w-0">
          {parentOf(path) && (
            <span className="shrink-[1000] truncate text-muted">{parentOf(path)}/</span>
          )}
          <span className="truncate font-medium">{nameOf(path)}</span>
        </p>
        {bar}
      </div>
      {children}
    </div>
  );
}
