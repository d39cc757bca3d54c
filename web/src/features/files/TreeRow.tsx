import type { VirtualItem } from '@tanstack/react-virtual';
import { clsx } from 'clsx';
import {
  ChevronRight,
  File,
  FileCode,
  FileImage,
  FileQuestion,
  FileSpreadsheet,
  FileSymlink,
  FileText,
  Folder as FolderIcon,
  FolderSymlink,
  Link2Off,
} from 'lucide-react';
import type { Stat } from '@/api/browse';
import { folderText } from '@/api/documents';
import type { Browsed } from '@/api/versions';
import { formatBytes } from '@/lib/format';
import { useUnsaved } from '@/shared/useEditor';
import { Menu, type MenuItem } from '@/ui/Menu';
import { formatOf } from './formats';
import { JustChanged } from './JustChanged';
import type { Row } from './useTree';

const INDENT_PX = 14;
const ICONS = {
  markdown: FileText,
  pdf: FileText,
  image: FileImage,
  table: FileSpreadsheet,
  site: FileCode,
};

interface Props {
  id: string;
  folder: Browsed;
  row: Row;
  item: VirtualItem;
  stat?: Stat;
  menu: MenuItem[];
  /** Where the keyboard is. */
  isCurrent: boolean;
  isOpen: boolean;
  takesDrop: boolean;
}

export function TreeRow({
  id,
  folder,
  row,
  item,
  stat,
  menu,
  isCurrent,
  isOpen,
  takesDrop,
}: Props) {
  const isUnsaved = !!useUnsaved(folderText(folder.id, row.path));
  const isFolder = row.kind === 'folder';
  const note = isUnsaved ? 'Not saved' : row.kind === 'link' ? 'Link, not followed' : row.note;
  // What has changed in an expanded folder is marked itself.
  const isRecent = stat?.isRecent && !row.expanded;
  return (
    <div
      id={id}
      role="treeitem"
      aria-label={row.name}
      aria-describedby={`${id}-notes`}
      aria-level={row.level}
      aria-posinset={row.place}
      aria-setsize={row.of}
      aria-expanded={isFolder ? row.expanded : undefined}
      aria-selected={isOpen}
      data-index={item.index}
      // Not a transform, which would trap the row's menu inside the scrolling box.
      style={{ top: item.start, height: item.size, paddingLeft: (row.level - 1) * INDENT_PX + 4 }}
      className={clsx(
        'group absolute inset-x-0 flex cursor-pointer items-center gap-1.5 rounded-md pr-1.5 -outline-offset-2 outline-accent select-none',
        takesDrop ? 'bg-accent/15' : 'hover:bg-tint aria-selected:bg-tint',
        isCurrent && 'group-focus-visible/tree:outline-2',
      )}
    >
      <ChevronRight
        className={clsx(
          'size-3.5! text-muted',
          !isFolder && 'invisible',
          row.expanded && 'rotate-90',
        )}
      />
      <RowIcon row={row} />
      <span title={row.name} className={clsx('truncate', isOpen && 'font-medium')}>
        {row.name}
      </span>
      <span
        id={`${id}-notes`}
        className="flex min-w-2 flex-1 items-center gap-2 text-xs text-muted"
      >
        {isRecent && <JustChanged />}
        <span
          title={note}
          className={clsx('ml-auto truncate tabular-nums', isUnsaved && 'text-warn')}
        >
          {note ?? (stat?.kind === 'file' && formatBytes(stat.size))}
        </span>
      </span>
      <Menu
        label={`Actions for ${row.name}`}
        items={menu}
        // Hidden ones are no stops for Tab, which so leads from the tree to the current row's.
        className={
          isCurrent
            ? 'not-group-focus-within/tree:not-group-hover:not-aria-expanded:not-pointer-coarse:invisible'
            : 'not-group-hover:not-aria-expanded:not-pointer-coarse:invisible'
        }
      />
    </div>
  );
}

function RowIcon({ row: { kind, isLink, path } }: { row: Row }) {
  const view = formatOf(path)?.view;
  const Icon = {
    folder: isLink ? FolderSymlink : FolderIcon,
    file: isLink ? FileSymlink : view ? ICONS[view] : File,
    link: Link2Off,
    special: FileQuestion,
  }[kind];
  return <Icon className="text-muted" />;
}
