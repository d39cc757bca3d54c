import { Switch as Radix } from 'radix-ui';

interface Props {
  label: string;
  on: boolean;
  onChange: (on: boolean) => void;
  disabled?: boolean;
}

export function Switch({ label, on, onChange, disabled }: Props) {
  return (
    <Radix.Root
      aria-label={label}
      checked={on}
      disabled={disabled}
      onCheckedChange={onChange}
      className="h-5 w-9 shrink-0 rounded-full bg-muted/50 p-0.5 transition-colors disabled:opacity-40 aria-checked:bg-accent"
    >
      <Radix.Thumb className="block size-4 rounded-full bg-[white] shadow-card transition-transform data-[state=checked]:translate-x-4" />
    </Radix.Root>
  );
}
