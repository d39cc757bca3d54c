import { clsx } from 'clsx';
import { type ComponentProps, type Ref, useEffect, useImperativeHandle, useRef } from 'react';
import { isSendKey, isTouchScreen } from '@/lib/keys';

/** The frame around a `MessageBox` and its buttons. */
export const FRAME =
  'rounded-2xl border border-edge bg-raised shadow-card has-[textarea:focus]:border-accent/70';

const TEXT = 'px-4 pt-3 pb-1 wrap-anywhere whitespace-pre-wrap';

export interface MessageBoxHandle {
  focus: () => void;
}

interface Props extends Omit<ComponentProps<'textarea'>, 'ref' | 'className'> {
  value: string;
  onSend: () => void;
  ref?: Ref<MessageBoxHandle>;
}

function focusAtEnd(area: HTMLTextAreaElement | null) {
  // On a touch screen the focus would raise a keyboard over the chat.
  if (!area || isTouchScreen()) return;
  // After a frame, so that a dialog that led here has let the focus go.
  requestAnimationFrame(() => {
    if (document.activeElement === area) return;
    area.focus({ preventScroll: true });
    area.setSelectionRange(area.value.length, area.value.length);
  });
}

/** A text area that takes the focus, grows with its text and sends on Enter. */
export function MessageBox({ onSend, onKeyDown, ref, ...rest }: Props) {
  const area = useRef<HTMLTextAreaElement>(null);
  useImperativeHandle(ref, () => ({ focus: () => focusAtEnd(area.current) }), []);
  useEffect(() => focusAtEnd(area.current), []);

  return (
    <div className="relative text-base pointer-coarse:text-[1rem]">
      {/* An unseen copy of the text gives the area its height. */}
      <div
        data-text={`${rest.value} `}
        className={clsx(
          TEXT,
          'invisible max-h-[40dvh] overflow-hidden after:content-[attr(data-text)]',
        )}
      />
      <textarea
        {...rest}
        ref={area}
        className={clsx(TEXT, 'absolute inset-0 size-full resize-none outline-none')}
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
