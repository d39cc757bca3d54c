import { clsx } from 'clsx';
import { Unlink, X } from 'lucide-react';
import { Suspense } from 'react';
import { type Folder, isUnbound } from '@/api/folders';
import type { Chat } from '@/api/types';
import { type FolderViews, type Panel, type PanelEntry, panelsOf } from '@/shared/panels';
import { Badge } from '@/ui/Badge';
import { IconButton } from '@/ui/Button';
import { Scroller } from '@/ui/Scroller';
import { Empty, Loading } from '@/ui/States';
import { ChangesPanel } from './ChangesPanel';
import { ContextPanel } from './ContextPanel';

const WIDTHS: Record<Panel, string> = {
  files: 'lg:w-[58%]',
  changes: 'lg:w-[46%] lg:max-w-3xl',
  terminal: 'lg:w-[58%]',
  preview: 'lg:w-[58%]',
  context: 'lg:w-88 2xl:w-104',
};

interface Props {
  chat: Chat;
  folder?: Folder;
  views: FolderViews;
  panel: PanelEntry;
  onClose: () => void;
}

/** Lies beside the conversation, or over it where the window is too narrow for both. */
export function SidePanel({ onClose, ...shown }: Props) {
  const { id, label } = shown.panel;
  return (
    <section
      aria-label={label}
      className={clsx(
        'flex min-w-0 shrink-0 flex-col bg-surface max-lg:absolute max-lg:inset-0 lg:border-l',
        WIDTHS[id],
      )}
    >
      <div className="flex h-10 shrink-0 items-center justify-between border-b pr-3 pl-4">
        <div className="flex items-center gap-2">
          <h2 className="font-medium">{label}</h2>
          {shown.chat.copyId && id !== 'context' && <Badge>Private copy</Badge>}
        </div>
        <IconButton icon={X} label="Close the panel" onClick={onClose} />
      </div>
      <Body key={id} {...shown} />
    </section>
  );
}

function Body({ chat, folder, views, panel }: Omit<Props, 'onClose'>) {
  if (!panel.ofFolder) {
    return (
      <Scroller label={`${panel.label} panel`} className="min-h-0 grow">
        {panel.id === 'changes' ? <ChangesPanel chat={chat} /> : <ContextPanel chat={chat} />}
      </Scroller>
    );
  }
  if (!panelsOf(chat, folder?.agent).includes(panel)) {
    return (
      <Empty icon={Unlink} title="This chat has no folder">
        {isUnbound(chat)
          ? 'Its project or agent is gone. Move it to another, and that folder shows here.'
          : 'Give its agent a folder as its home, and that shows here.'}
      </Empty>
    );
  }
  const View = views[panel.id];
  const shown = folder && { ...folder, id: chat.copyId ?? folder.id };
  return (
    <div className="relative flex min-h-0 grow flex-col">
      <Suspense fallback={<Loading />}>
        {shown ? <View key={shown.id} folder={shown} /> : <Loading />}
      </Suspense>
    </div>
  );
}
