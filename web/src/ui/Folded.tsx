import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';

interface Props {
  title: string;
  detail?: string;
  open?: boolean;
  children: ReactNode;
}

/** A part of a form or page that is closed at first, unless `open`. */
export function Folded(props: Props) {
  return (
    <details open={props.open} className="group/folded">
      <summary className="flex min-h-8 cursor-pointer list-none items-center gap-1.5 rounded-md font-medium">
        <ChevronRight className="size-3.5 text-muted group-open/folded:rotate-90" />
        {props.title}
        <span className="ml-1 font-normal text-muted">{props.detail}</span>
      </summary>
      <div className="space-y-2 pt-2">{props.children}</div>
    </details>
  );
}
