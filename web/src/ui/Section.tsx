import type { ReactNode } from 'react';

interface Props {
  title: string;
  /** What the section is for, in a sentence or two. */
  lead?: ReactNode;
  action?: ReactNode;
  children: ReactNode;
}

export function Section({ title, lead, action, children }: Props) {
  return (
    <section aria-label={title} className="space-y-2">
      <div className="flex min-h-8 items-center justify-between gap-4">
        <h2 className="text-base font-semibold tracking-tight wrap-anywhere">{title}</h2>
        {action}
      </div>
      {lead && <p className="-mt-1.5 pb-2 text-muted">{lead}</p>}
      {children}
    </section>
  );
}

/** The square that holds a row's icon. */
export function Tile({ children }: { children: ReactNode }) {
  return <div className="rounded-lg bg-tint p-2 text-muted">{children}</div>;
}

export function Card({ children }: { children: ReactNode }) {
  return <div className="divide-y overflow-hidden rounded-xl border">{children}</div>;
}

/** A row of a card that is one link. */
export const LINK_ROW = 'flex items-center gap-3 px-4 py-3 -outline-offset-2 hover:bg-tint';

interface RowProps {
  icon?: ReactNode;
  title: ReactNode;
  detail?: ReactNode;
  children?: ReactNode;
}

export function CardRow({ icon, title, detail, children }: RowProps) {
  return (
    <div className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
      <div className="flex min-w-0 grow basis-44 gap-3 wrap-anywhere">
        {icon && <div className="mt-0.5">{icon}</div>}
        <div>
          <div className="font-medium">{title}</div>
          {detail && <div className="text-muted">{detail}</div>}
        </div>
      </div>
      {children}
    </div>
  );
}
