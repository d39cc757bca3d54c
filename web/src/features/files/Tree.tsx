import { useQuery } from '@tanstack/react-query';
import { defaultRangeExtractor, useVirtualizer } from '@tanstack/react-virtual';
import {
  type KeyboardEvent,
  type MouseEvent,
  use,
  useEffect,
  useEffectEvent,
  useId,
  useRef,
} from 'react';
import { statsQuery } from '@/api/browse';
import type { Browsed } from '@/api/versions';
import { isTouchScreen } from '@/lib/keys';
import { parentOf } from '@/lib/paths';
import { useSettled } from '@/lib/useSettled';
import { Notice } from '@/ui/Notice';
import { ReadOnly } from '@/ui/ReadOnly';
import { TreeRow } from './TreeRow';
import type { EntryActions } from './useEntryActions';
import { useOpenFile } from './useOpenFile';
import type { Row, TreeState } from './useTree';

/** Letters typed closer together than this spell one name. */
const TYPING_MS = 700;
const PAGE_ROWS = 20;

interface Props {
  folder: Browsed;
  tree: TreeState;
  actions: EntryActions;
  /** The folder that files are being dragged over. */
  dropInto?: string;
}

export function rowAt(rows: Row[], target: EventTarget): Row | undefined {
  const line = target instanceof Element ? target.closest<HTMLElement>('[role=treeitem]') : null;
  return line ? rows[Number(line.dataset.index)] : undefined;
}

/** Only the rows in view are drawn, and only those and the expanded folders are polled. */
export function Tree({ folder, tree, actions, dropInto }: Props) {
  const { rows, index } = tree;
  const { file, open } = useOpenFile();
  const readOnly = use(ReadOnly);
  const id = useId();
  const box = useRef<HTMLDivElement>(null);
  const typed = useRef({ text: '', at: 0 });
  const height = isTouchScreen() ? 40 : 28;
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => box.current,
    estimateSize: () => height,
    overscan: 8,
    paddingStart: 6,
    // Room below the last row, to drop files on the folder itself.
    paddingEnd: 2 * height,
    // A screen reader needs the current row also when it is scrolled out of view.
    rangeExtractor: (range) =>
      [...new Set([...defaultRangeExtractor(range), index])].sort((a, b) => a - b),
  });
  const drawn = list.getVirtualItems().flatMap((item) => {
    const row = rows[item.index];
    return row ? [{ row, item }] : [];
  });
  // No name holds a NUL.
  const watched = [...new Set([...tree.listed, ...drawn.map(({ row }) => row.path)])].join('\0');
  const stats = useQuery(statsQuery(folder, useSettled(watched).split('\0')));

  const current = rows[index];
  const showCurrent = useEffectEvent(() => list.scrollToIndex(index));
  useEffect(() => showCurrent(), [current?.path]);

  function activate(row: Row) {
    tree.goTo(row.path);
    if (row.kind !== 'folder') open(row.path);
    else if (row.expanded) tree.collapse(row.path);
    else tree.expand(row.path);
  }

  function goTo(to: number) {
    tree.goTo(rows[Math.min(Math.max(to, 0), rows.length - 1)]?.path);
  }

  function spell(letter: string, at: number) {
    const before = at - typed.current.at < TYPING_MS ? typed.current.text : '';
    const text = before + letter.toLowerCase();
    typed.current = { text, at };
    const matches = ({ name }: Row) => name.toLowerCase().startsWith(text);
    const from = before ? index : index + 1;
    const found = rows.find((row, place) => place >= from && matches(row)) ?? rows.find(matches);
    if (found) tree.goTo(found.path);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (!current || event.target !== box.current) return;
    const remove = () => {
      goTo(current.place < current.of && !current.expanded ? index + 1 : index - 1);
      actions.remove(current.path);
    };
    const keys: Record<string, (() => void) | undefined> = {
      ArrowDown: () => goTo(index + 1),
      ArrowUp: () => goTo(index - 1),
      PageDown: () => goTo(index + PAGE_ROWS),
      PageUp: () => goTo(index - PAGE_ROWS),
      Home: () => goTo(0),
      End: () => goTo(rows.length),
      ArrowRight() {
        if (current.kind !== 'folder') return;
        if (!current.expanded) tree.expand(current.path);
        else if (!current.note) goTo(index + 1);
      },
      ArrowLeft() {
        if (current.expanded) tree.collapse(current.path);
        else if (current.level > 1) tree.goTo(parentOf(current.path));
      },
      Enter: () => activate(current),
      ' ': () => activate(current),
      ...(!readOnly && { F2: () => actions.rename(current.path), Delete: remove }),
    };
    const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey;
    const letter = event.key.length === 1 ? () => spell(event.key, event.timeStamp) : undefined;
    // A Mac's keyboard has no Delete.
    const isMacDelete = event.metaKey && event.key === 'Backspace';
    const run = isMacDelete ? keys.Delete : isPlain && (keys[event.key] ?? letter);
    if (!run) return;
    event.preventDefault();
    run();
  }

  function onClick({ target }: MouseEvent) {
    if (target instanceof Element && target.closest('button, [role=menu]')) return;
    const row = rowAt(rows, target);
    if (row) activate(row);
    else tree.goTo(undefined);
  }

  return (
    <>
      {stats.error && rows.length > 0 && (
        <div className="p-3">
          <Notice tone="bad">{stats.error.message}</Notice>
        </div>
      )}
      <div
        ref={box}
        role="tree"
        aria-label={`Files of ${folder.name}`}
        aria-activedescendant={current && `${id}-${index}`}
        tabIndex={0}
        hidden={rows.length === 0}
        onKeyDown={onKeyDown}
        onClick={onClick}
        className="group/tree min-h-0 grow overflow-y-auto outline-none"
      >
        <div className="relative mx-1.5" style={{ height: list.getTotalSize() }}>
          {drawn.map(({ row, item }) => (
            <TreeRow
              key={row.path}
              id={`${id}-${item.index}`}
              folder={folder}
              row={row}
              item={item}
              stat={stats.data?.find(({ path }) => path === row.path)}
              menu={actions.menu(row)}
              isCurrent={row === current}
              isOpen={row.path === file}
              takesDrop={row.path === dropInto}
            />
          ))}
        </div>
      </div>
    </>
  );
}
