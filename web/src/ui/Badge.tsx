import type { ReactNode } from 'react';

export function Badge({ children }: { children: ReactNode }) {
  return (
    <span className="inline-flex shrink-0 items-center gap-1 rounded-md border px-1.5 text-xs/4.5 font-normal whitespace-nowrap text-muted [&>svg]:size-3">
      {children}
    </span>
  );
}
