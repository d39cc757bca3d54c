import { clsx } from 'clsx';
import type { ComponentProps } from 'react';

/** A box that scrolls, also by keyboard. */
export function Scroller({ label, className, ...rest }: ComponentProps<'div'> & { label: string }) {
  return (
    <div
      role="group"
      aria-label={label}
      tabIndex={0}
      {...rest}
      className={clsx('relative overflow-auto -outline-offset-2', className)}
    />
  );
}
