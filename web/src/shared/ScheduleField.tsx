import { useQuery } from '@tanstack/react-query';
import { clsx } from 'clsx';
import { CalendarClock, CircleAlert } from 'lucide-react';
import { useId, useState } from 'react';
import { type Timing, timesQuery } from '@/api/schedules';
import { useSettled } from '@/lib/useSettled';
import { Field, SelectField } from '@/ui/Field';
import { withCode } from '@/ui/Notice';
import { formatTime, type Parts, partsOf, type Repeat, REPEATS, timesOf } from './timing';

const WEEKDAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'].map(
  (name, index) => [String((index + 1) % 7), name] as const,
);
const DAYS = [
  ...Array.from({ length: 31 }, (_, index) => [String(index + 1), String(index + 1)] as const),
  ['L', 'The last'] as const,
];
const MISSED = [
  ['late', 'Run once, late'],
  ['skip', 'Skip it'],
] as const;

interface Props {
  /** Its times are read once. To show another timing, give the field another `key`. */
  value: Timing;
  onChange: (timing: Timing) => void;
}

/** When something fires, with that in plain words and its next times. */
export function ScheduleField({ value, onChange }: Props) {
  const [parts, setParts] = useState(() => partsOf(value));
  const zones = useId();
  const { repeat } = parts;
  const { timeZone = 'UTC', skipMissed } = value;
  const change = (change: Partial<Parts>) => {
    const times = timesOf({ ...parts, ...change });
    // So that a cron expression starts from what was chosen last.
    setParts({ ...parts, ...change, cron: times.cron ?? parts.cron });
    onChange({ ...times, timeZone, skipMissed });
  };
  const bound = (part: Exclude<keyof Parts, 'repeat'>) => ({
    value: parts[part],
    onChange: ({ target }: { target: { value: string } }) => change({ [part]: target.value }),
  });
  return (
    <div
      role="group"
      aria-label="Schedule"
      className="@container space-y-3 [&_input,&_select]:h-9.5"
    >
      <div className="grid gap-3 @sm:auto-cols-fr @sm:grid-flow-col">
        <SelectField
          label="Repeat"
          options={Object.entries(REPEATS)}
          value={repeat}
          onChange={({ target }) => change({ repeat: target.value as Repeat })}
        />
        {repeat === 'hour' && (
          <Field label="Minutes past" type="number" min={0} max={59} {...bound('minute')} />
        )}
        {repeat === 'week' && <SelectField label="On" options={WEEKDAYS} {...bound('weekday')} />}
        {repeat === 'month' && <SelectField label="On day" options={DAYS} {...bound('day')} />}
        {['day', 'weekday', 'week', 'month'].includes(repeat) && (
          <Field label="At" type="time" {...bound('time')} />
        )}
        {repeat === 'interval' && (
          <Field label="Minutes apart" type="number" min={1} {...bound('minutes')} />
        )}
        {repeat === 'once' && <Field label="On" type="datetime-local" {...bound('at')} />}
        {repeat === 'cron' && (
          <Field label="Cron" placeholder="0 9 * * mon-fri" spellCheck={false} {...bound('cron')} />
        )}
      </div>
      <div className="grid gap-3 @xs:grid-cols-2">
        <Field
          label="Time zone"
          list={zones}
          spellCheck={false}
          value={timeZone}
          onChange={({ target }) => onChange({ ...value, timeZone: target.value })}
        />
        <SelectField
          label="If a time is missed"
          options={MISSED}
          value={skipMissed ? 'skip' : 'late'}
          onChange={({ target }) => onChange({ ...value, skipMissed: target.value === 'skip' })}
        />
      </div>
      <datalist id={zones}>
        {Intl.supportedValuesOf('timeZone').map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
      <NextTimes timing={value} />
    </div>
  );
}

function NextTimes({ timing }: { timing: Timing }) {
  const { data, error } = useQuery(timesQuery(useSettled(timing)));
  const Icon = error ? CircleAlert : CalendarClock;
  // They come as the clocks of their zone show them, and the browser may not know that zone.
  const times = data?.times.map((time) =>
    formatTime(`${time.slice(0, 19)}Z`, 'UTC').replaceAll(' ', '\u00a0'),
  );
  return (
    <div role="status" className="flex min-h-14 gap-2.5 rounded-lg bg-sunken px-3 py-2.5">
      <Icon className={clsx('mt-0.5', error ? 'text-bad' : 'text-muted')} />
      {error ? (
        <p className="min-w-0 wrap-anywhere">{withCode(error.message)}</p>
      ) : (
        <div className="min-w-0">
          <p className="font-medium">{data?.words}</p>
          {times && timing.at === undefined && (
            <p className="text-xs text-muted">Next: {times.join(' · ')}</p>
          )}
        </div>
      )}
    </div>
  );
}
