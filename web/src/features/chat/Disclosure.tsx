import { clsx } from 'clsx';
import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { useOpenChat } from './context';

interface Props {
  id: string;
  summary: ReactNode;
  openAtFirst?: boolean;
  children: ReactNode;
}

/** A one-line summary that opens. */
export function Disclosure({ id, summary, openAtFirst = false, children }: Props) {
  const { opened, setOpened } = useOpenChat();
  const open = opened.get(id) ?? openAtFirst;
  return (
    <>
      <button
        type="button"
        aria-expanded={open}
        className="group -mx-1.5 flex h-7 max-w-full items-center gap-2 rounded-md px-1.5 whitespace-nowrap text-muted hover:bg-tint"
        onClick={() => setOpened(id, !open)}
      >
        {summary}
        <ChevronRight className={clsx('size-3.5', open ? 'rotate-90' : 'on-demand')} />
      </button>
      {open && <div className="pt-1 pb-2">{children}</div>}
    </>
  );
}
