import { clsx } from 'clsx';

interface Props {
  label: string;
  value: number;
  max: number;
  className?: string;
}

/** How much of an allowance is used. */
export function Meter({ label, value, max, className }: Props) {
  const shown = Math.min(value, max);
  return (
    <div
      role="meter"
      aria-label={label}
      aria-valuenow={shown}
      aria-valuemin={0}
      aria-valuemax={max}
      className={clsx('h-1.5 overflow-hidden rounded-full bg-line', className)}
    >
      <div
        className={clsx('h-full', value > max ? 'bg-warn' : 'bg-accent')}
        style={{ width: `${(100 * shown) / max}%` }}
      />
    </div>
  );
}
