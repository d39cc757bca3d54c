import { useVirtualizer } from '@tanstack/react-virtual';
import { type RefObject, useCallback, useLayoutEffect } from 'react';

/** Within this many pixels of the end, the view follows what is added. */
const FOLLOW_PX = 80;
const ESTIMATED_ROW_PX = 56;

/** A virtual list that opens at its end and stays there, until the reader scrolls away. */
export function useEndAnchoredList(
  scroller: RefObject<HTMLElement | null>,
  rows: { key: string }[],
) {
  const list = useVirtualizer({
    count: rows.length,
    getItemKey: useCallback((index: number) => rows[index]?.key ?? '', [rows]),
    getScrollElement: () => scroller.current,
    estimateSize: () => ESTIMATED_ROW_PX,
    initialOffset: rows.length * ESTIMATED_ROW_PX,
    anchorTo: 'end',
    followOnAppend: true,
    scrollEndThreshold: FOLLOW_PX,
    overscan: 8,
    paddingStart: 12,
    paddingEnd: 24,
    scrollPaddingStart: 96,
  });

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    list.scrollToEnd();

    // A growing composer or a phone's keyboard takes room from below, which would hide the end.
    let height = element.clientHeight;
    const observer = new ResizeObserver(() => {
      const lost = height - element.clientHeight;
      height = element.clientHeight;
      if (lost > 0 && list.isAtEnd(FOLLOW_PX + lost)) list.scrollToEnd();
    });
    observer.observe(element);
    return () => observer.disconnect();
  }, [list, scroller]);

  return list;
}
