import { type ReactNode, useId } from 'react';

interface Props<Value> {
  label: string;
  options: readonly { value: Value; label: string; detail?: string; icon?: ReactNode }[];
  value: Value;
  onChange: (value: Value) => void;
}

/** Radio buttons, drawn as the rows of a card, for choices that need a word of explanation. */
export function Options<Value extends string>(props: Props<Value>) {
  const name = useId();
  return (
    <div
      role="radiogroup"
      aria-label={props.label}
      className="divide-y overflow-hidden rounded-xl border"
    >
      {props.options.map(({ value, label, detail, icon }) => (
        <label
          key={value}
          className="flex cursor-pointer items-center gap-3 px-4 py-3 hover:bg-tint"
        >
          <input
            type="radio"
            name={name}
            checked={value === props.value}
            onChange={() => props.onChange(value)}
            className="size-4 shrink-0 accent-accent"
          />
          {icon}
          <span className="min-w-0 font-medium wrap-anywhere">
            {label} <span className="line-clamp-2 font-normal text-muted">{detail}</span>
          </span>
        </label>
      ))}
    </div>
  );
}
