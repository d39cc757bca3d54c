import { clsx } from 'clsx';
import { useId } from 'react';

interface Props<Value> {
  label: string;
  options: readonly { value: Value; label: string }[];
  value: Value;
  onChange: (value: Value) => void;
  className?: string;
}

/** Radio buttons, drawn as tiles. */
export function Choice<Value extends string>(props: Props<Value>) {
  const name = useId();
  return (
    <div role="radiogroup" aria-label={props.label} className={clsx('grid gap-2', props.className)}>
      {props.options.map(({ value, label }) => (
        <label
          key={value}
          className="relative flex min-h-9 items-center justify-center rounded-lg border border-edge px-3 text-center font-medium text-muted hover:text-ink has-checked:border-accent has-checked:bg-accent/8 has-checked:text-ink"
        >
          <input
            type="radio"
            name={name}
            checked={value === props.value}
            onChange={() => props.onChange(value)}
            className="absolute inset-0 size-full cursor-pointer appearance-none rounded-lg"
          />
          {label}
        </label>
      ))}
    </div>
  );
}
