import { SelectField } from '@/ui/Field';

const HOUR = 3_600_000;
const SPANS = [
  ['1', 'In an hour'],
  ['24', 'In a day'],
  ['168', 'In a week'],
  ['720', 'In 30 days'],
] as const;

export const formatEnd = (time: string) =>
  new Date(time).toLocaleString('en', { dateStyle: 'medium', timeStyle: 'short' });

/** `present` is the end that the link has now. The first option changes nothing, so no end is lifted unseen. */
export function ExpiryField({ present }: { present?: string | null }) {
  const kept = ['kept', present ? formatEnd(present) : 'Never'] as const;
  const lifted = present ? [['never', 'Never'] as const] : [];
  return (
    <SelectField
      key={present}
      label="The link expires"
      name="expiry"
      options={[kept, ...lifted, ...SPANS]}
    />
  );
}

/** What the field's value means to the server. */
export function expiryOf(chosen: string): string | null | undefined {
  if (chosen === 'never') return null;
  return Number(chosen) ? new Date(Date.now() + Number(chosen) * HOUR).toISOString() : undefined;
}
