import { useMutation } from '@tanstack/react-query';
import { useSearch } from '@tanstack/react-router';
import { clsx } from 'clsx';
import { ArrowDown } from 'lucide-react';
import { type Ref, useEffect, useEffectEvent, useImperativeHandle, useRef } from 'react';
import { loadEarlier } from '@/api/log';
import { Button, IconButton } from '@/ui/Button';
import { Notice } from '@/ui/Notice';
import { Scroller } from '@/ui/Scroller';
import { useOpenChat } from './context';
import type { Row } from './fold';
import { RowView } from './RowView';
import { useEndAnchoredList } from './useEndAnchoredList';

/** The earlier page is fetched once the view is within this many rows of the first. */
const PREFETCH_ROWS = 20;

export interface RowsHandle {
  scrollToEnd: () => void;
}

interface Props {
  rows: Row[];
  /** Where the page before `rows` ends, if there is one. */
  earlier: number | null;
  ref: Ref<RowsHandle>;
}

/** Whether the row holds what was said in the event at `seq`. Its key starts with that number. */
const says = ({ kind, key }: Row, seq?: number) =>
  (kind === 'message' || kind === 'text') && parseInt(key) === seq;

/** The transcript. Only the rows in view are drawn, and earlier pages load as they come near. */
export function Rows({ rows, earlier, ref }: Props) {
  const { chatId, locked } = useOpenChat();
  const scroller = useRef<HTMLDivElement>(null);
  const list = useEndAnchoredList(scroller, rows);
  useImperativeHandle(ref, () => list, [list]);

  // A search's hit is scrolled to once, as soon as the log reaches back to it.
  const at = useSearch({ from: '/shell/chats/$chatId', select: ({ at }) => at });
  const hitIsEarlier = at !== undefined && earlier !== null && at < earlier;
  const showHit = useEffectEvent(() => {
    const index = rows.findIndex((row) => says(row, at));
    if (index >= 0) list.scrollToIndex(index, { align: 'start' });
  });
  useEffect(() => {
    if (!hitIsEarlier) showHit();
  }, [at, hitIsEarlier]);

  const items = list.getVirtualItems();
  const nearStart = (items[0]?.index ?? rows.length) < PREFETCH_ROWS;
  const { mutate, error } = useMutation({
    mutationFn: (before: number) => loadEarlier(chatId, before, at),
  });
  useEffect(() => {
    if ((nearStart || hitIsEarlier) && earlier !== null) mutate(earlier);
  }, [nearStart, hitIsEarlier, earlier, mutate]);

  return (
    <div className="relative flex min-h-0 grow flex-col">
      {error && earlier !== null && (
        <div className="column pt-3">
          <Notice tone="bad" action={<Button onClick={() => mutate(earlier)}>Try again</Button>}>
            Earlier messages could not be loaded. {error.message}
          </Notice>
        </div>
      )}
      <Scroller
        ref={scroller}
        label="Messages"
        className="grow [scrollbar-gutter:stable_both-edges] [overflow-anchor:none]"
      >
        <div className="relative" style={{ height: list.getTotalSize() }}>
          {items.map(({ key, index, start }) => {
            const row = rows[index];
            const hit = row && says(row, at);
            return (
              <div
                key={key}
                ref={list.measureElement}
                data-index={index}
                aria-current={hit ? 'location' : undefined}
                className={clsx('absolute inset-x-0 column', hit && 'bg-found/30 sm:rounded-xl')}
                style={{ top: start }}
              >
                {row && <RowView row={row} last={!locked && index === rows.length - 1} />}
              </div>
            );
          })}
        </div>
      </Scroller>
      {!list.isAtEnd() && (
        <IconButton
          icon={ArrowDown}
          label="Go to the end"
          look="plain"
          className="absolute bottom-3 left-1/2 -translate-x-1/2 animate-late rounded-full! shadow-card"
          onClick={() => list.scrollToEnd()}
        />
      )}
    </div>
  );
}
