import { useMutation } from '@tanstack/react-query';
import { ArrowDown } from 'lucide-react';
import { type Ref, useEffect, useImperativeHandle, useRef } from 'react';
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

/** The transcript. Only the rows in view are drawn, and earlier pages load as they come near. */
export function Rows({ rows, earlier, ref }: Props) {
  const { chatId, locked } = useOpenChat();
  const scroller = useRef<HTMLDivElement>(null);
  const list = useEndAnchoredList(scroller, rows);
  useImperativeHandle(ref, () => list, [list]);

  const items = list.getVirtualItems();
  const nearStart = (items[0]?.index ?? rows.length) < PREFETCH_ROWS;
  const { mutate, error } = useMutation({
    mutationFn: (before: number) => loadEarlier(chatId, before),
  });
  useEffect(() => {
    if (nearStart && earlier !== null) mutate(earlier);
  }, [nearStart, earlier, mutate]);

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
            return (
              <div
                key={key}
                ref={list.measureElement}
                data-index={index}
                className="absolute inset-x-0 column"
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
