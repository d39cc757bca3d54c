import { clsx } from 'clsx';
import { type ComponentProps, type ReactNode, useId } from 'react';

// Phones zoom in on a field whose text is under 16px.
export const BOX =
  'block w-full rounded-lg border border-edge bg-surface px-3 py-2 outline-offset-[-1px] pointer-coarse:text-[1rem]';

interface Labels {
  label: string;
  hint?: ReactNode;
  optional?: boolean;
}

interface Wiring {
  id: string;
  required: boolean;
  'aria-describedby'?: string;
}

function Labelled(props: Labels & { children: (wiring: Wiring) => ReactNode }) {
  const { label, hint, optional = false, children } = props;
  const id = useId();
  const hintId = hint ? `${id}-hint` : undefined;
  return (
    <div className="space-y-1.5">
      <div className="flex items-baseline justify-between">
        <label htmlFor={id} className="font-medium">
          {label}
        </label>
        {optional && <span className="text-xs text-muted">Optional</span>}
      </div>
      {children({ id, required: !optional, 'aria-describedby': hintId })}
      {hint && (
        <p id={hintId} className="text-xs text-muted">
          {hint}
        </p>
      )}
    </div>
  );
}

export function Field({ label, hint, optional, ...input }: Labels & ComponentProps<'input'>) {
  return (
    <Labelled label={label} hint={hint} optional={optional}>
      {(wiring) => <input autoComplete="off" {...wiring} {...input} className={BOX} />}
    </Labelled>
  );
}

export function LongField({ label, hint, optional, ...area }: Labels & ComponentProps<'textarea'>) {
  return (
    <Labelled label={label} hint={hint} optional={optional}>
      {(wiring) => <textarea rows={4} {...wiring} {...area} className={clsx(BOX, 'resize-y')} />}
    </Labelled>
  );
}

export function SelectField(
  props: Labels & ComponentProps<'select'> & { options: readonly (readonly [string, string])[] },
) {
  const { label, hint, options, ...select } = props;
  return (
    <Labelled label={label} hint={hint}>
      {(wiring) => (
        <select {...wiring} {...select} className={BOX}>
          {options.map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </select>
      )}
    </Labelled>
  );
}

/** A line of a form whose control names itself, such as a picker. */
export function FieldRow(props: { label: string; hint: string; children: ReactNode }) {
  return (
    <div className="flex items-center justify-between gap-4">
      <div className="min-w-32 flex-1">
        <p className="font-medium">{props.label}</p>
        <p className="text-xs text-muted">{props.hint}</p>
      </div>
      {props.children}
    </div>
  );
}
