import { clsx } from 'clsx';
import { X } from 'lucide-react';
import type { ComponentType } from 'react';
import type { Chat } from '@/api/types';
import type { Panel } from '@/shared/links';
import { IconButton } from '@/ui/Button';
import { Scroller } from '@/ui/Scroller';
import { ChangesPanel } from './ChangesPanel';
import { ContextPanel } from './ContextPanel';

const PANELS: Record<Panel, { title: string; width: string; Body: ComponentType<{ chat: Chat }> }> =
  {
    changes: { title: 'Changes', width: 'lg:w-[46%] lg:max-w-3xl', Body: ChangesPanel },
    context: { title: 'Context', width: 'lg:w-88 2xl:w-104', Body: ContextPanel },
  };

/** Lies beside the conversation, or over it where the window is too narrow for both. */
export function SidePanel(props: { chat: Chat; panel: Panel; onClose: () => void }) {
  const { title, width, Body } = PANELS[props.panel];
  return (
    <section
      aria-label={title}
      className={clsx(
        'flex shrink-0 flex-col bg-surface max-lg:absolute max-lg:inset-0 lg:border-l',
        width,
      )}
    >
      <div className="flex h-10 shrink-0 items-center justify-between border-b pr-3 pl-4">
        <h2 className="font-medium">{title}</h2>
        <IconButton icon={X} label="Close the panel" onClick={props.onClose} />
      </div>
      <Scroller label={`${title} panel`} className="min-h-0 grow">
        <Body chat={props.chat} />
      </Scroller>
    </section>
  );
}
