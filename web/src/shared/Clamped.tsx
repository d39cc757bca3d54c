import { clsx } from 'clsx';
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';

/** Content that is cut off, if it is long, until someone asks for the rest or tabs into it. */
export function Clamped({ className, children }: { className: string; children: ReactNode }) {
  const [isWhole, setWhole] = useState(false);
  const [isLong, setLong] = useState(false);
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const outer = box.current;
    if (isWhole || !outer?.firstElementChild) return;
    const observer = new ResizeObserver(() => setLong(outer.scrollHeight > outer.clientHeight + 1));
    observer.observe(outer.firstElementChild);
    return () => observer.disconnect();
  }, [isWhole]);
  return (
    <div>
      <div
        ref={box}
        onFocusCapture={({ target }) => target.matches(':focus-visible') && setWhole(true)}
        className={clsx(!isWhole && ['overflow-clip', className, isLong && 'mask-b-from-70%'])}
      >
        <div>{children}</div>
      </div>
      {isLong && (
        <button
          type="button"
          aria-expanded={isWhole}
          onClick={() => setWhole(!isWhole)}
          className="min-h-7 rounded-md font-medium text-muted hover:text-ink"
        >
          {isWhole ? 'Show less' : 'Show all'}
        </button>
      )}
    </div>
  );
}
