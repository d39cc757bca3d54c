import { useMutation } from '@tanstack/react-query';
import { useVirtualizer } from '@tanstack/react-virtual';
import { ArrowDown } from 'lucide-react';
import {
  type Ref,
  useCallback,
  useEffect,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
} from 'react';
import { loadEarlier } from '@/api/log';
import type { LogState } from '@/api/log-state';
import { Button, IconButton } from '@/ui/Button';
import { Notice } from '@/ui/Notice';
import { Scroller } from '@/ui/Scroller';
import { useOpenChat } from './context';
import type { Row } from './fold';
import { LiveReply, RowView } from './RowView';

/** The earlier page is fetched once the view is within this many rows of the first. */
const PREFETCH_ROWS = 20;
/** Within this many pixels of the end, the view follows what is added. */
const FOLLOW_PX = 80;
const ESTIMATED_ROW_PX = 56;

export interface RowsHandle {
  scrollToEnd: () => void;
}

/** The transcript. Only the rows in view are drawn, and earlier pages load as they come near. */
export function Rows({ rows, log, ref }: { rows: Row[]; log: LogState; ref: Ref<RowsHandle> }) {
  const { chatId, running } = useOpenChat();
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: rows.length + Number(running),
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.key ?? 'live', [rows]),
    estimateSize: () => ESTIMATED_ROW_PX,
    anchorTo: 'end',
    followOnAppend: true,
    scrollEndThreshold: FOLLOW_PX,
    overscan: 8,
    paddingStart: 12,
    paddingEnd: 24,
  });
  useImperativeHandle(ref, () => list, [list]);
  useLayoutEffect(() => list.scrollToEnd(), [list]);

  const items = list.getVirtualItems();
  const nearStart = (items[0]?.index ?? rows.length) < PREFETCH_ROWS;
  const { mutate, error } = useMutation({
    mutationFn: (before: number) => loadEarlier(chatId, before),
  });
  const { earlier } = log;
  useEffect(() => {
    if (nearStart && earlier !== null) mutate(earlier);
  }, [nearStart, earlier, mutate]);

  const calls = rows.filter((row) => row.kind === 'call').filter((row) => row.running);
  const command = calls.find(({ call }) => call.name === 'bash');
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
                {row ? (
                  <RowView
                    row={row}
                    last={!running && index === rows.length - 1}
                    output={row === command ? log.draft.output : undefined}
                  />
                ) : (
                  <LiveReply draft={log.draft} waiting={calls.length === 0} />
                )}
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
