import { clsx } from 'clsx';
import { type ComponentProps, useLayoutEffect, useRef } from 'react';
import { isSendKey } from '@/lib/keys';

/** The frame around a `MessageBox` and its buttons. */
export const FRAME =
  'rounded-2xl border border-edge bg-raised shadow-card has-[textarea:focus]:border-accent/70';

interface Props extends ComponentProps<'textarea'> {
  value: string;
  onSend: () => void;
}

/** A text area that takes the focus, grows with its text and sends on Enter. */
export function MessageBox({ onSend, onKeyDown, className, ...area }: Props) {
  const ref = useRef<HTMLTextAreaElement>(null);

  useLayoutEffect(() => {
    // On a touch screen the focus would raise a keyboard over the chat.
    if (matchMedia('(pointer: coarse)').matches) return;
    // After a frame, so that a dialog that led here has let the focus go.
    const frame = requestAnimationFrame(() => {
      ref.current?.focus();
      ref.current?.setSelectionRange(ref.current.value.length, ref.current.value.length);
    });
    return () => cancelAnimationFrame(frame);
  }, []);

  // The unseen copy of the text gives the area its height.
  const shape = 'px-4 pt-3 pb-1 wrap-anywhere whitespace-pre-wrap';
  return (
    <div className={clsx('relative text-base pointer-coarse:text-[1rem]', className)}>
      <div
        aria-hidden
        data-text={`${area.value} `}
        className={clsx(
          shape,
          'invisible max-h-[40dvh] overflow-hidden after:content-[attr(data-text)]',
        )}
      />
      <textarea
        {...area}
        ref={ref}
        className={clsx(shape, 'absolute inset-0 size-full resize-none outline-none')}
        onKeyDown={(event) => {
          onKeyDown?.(event);
          if (!isSendKey(event)) return;
          event.preventDefault();
          onSend();
        }}
      />
    </div>
  );
}
