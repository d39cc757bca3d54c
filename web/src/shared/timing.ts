import type { Timing } from '@/api/schedules';

export const REPEATS = {
  hour: 'Every hour',
  day: 'Every day',
  weekday: 'Every weekday',
  week: 'Every week',
  month: 'Every month',
  interval: 'At an interval',
  once: 'Once',
  cron: 'By a cron expression',
};

export type Repeat = keyof typeof REPEATS;

/** A timing as the fields of a form. Each keeps its value while another way to repeat is chosen. */
export interface Parts {
  repeat: Repeat;
  /** Such as 09:00. */
  time: string;
  /** Past the hour. */
  minute: string;
  /** 0 is Sunday. */
  weekday: string;
  /** L is the last. */
  day: string;
  minutes: string;
  at: string;
  cron: string;
}

export const browserZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

export const defaultTiming = (): Timing => ({ cron: '0 9 * * *', timeZone: browserZone() });

/** As a `datetime-local` field has it. */
const wallClock = (time: number, timeZone?: string) =>
  new Date(time).toLocaleString('sv', { timeZone }).replace(' ', 'T').slice(0, 16);

const EVERYDAY = /^(\d\d?) (\d\d?|\*) (\*|\d\d?|l) \* (\*|[0-6]|1-5)$/i;

export function partsOf({ cron, at, everyMinutes, timeZone }: Timing): Parts {
  const tomorrow = wallClock(Date.now() + 86_400_000).slice(0, 10);
  const parts: Parts = {
    repeat: 'cron',
    time: '09:00',
    minute: '0',
    weekday: '1',
    day: '1',
    minutes: String(everyMinutes ?? 30),
    at: `${tomorrow}T09:00`,
    cron: cron ?? '',
  };
  if (everyMinutes !== undefined) return { ...parts, repeat: 'interval' };
  if (at !== undefined) {
    const isInstant = /:\d\d.*(z|[+-]\d\d:\d\d)$/i.test(at);
    const local = isInstant ? wallClock(Date.parse(at), timeZone) : at.replace(' ', 'T');
    return { ...parts, repeat: 'once', at: local.includes('T') ? local : `${local}T00:00` };
  }
  const [, minute, hour, day, weekday] = EVERYDAY.exec(parts.cron) ?? [];
  if (!minute || !hour || !day || !weekday) return parts;
  if (hour === '*') return day + weekday === '**' ? { ...parts, repeat: 'hour', minute } : parts;
  const timed = { ...parts, time: `${hour.padStart(2, '0')}:${minute.padStart(2, '0')}` };
  if (day !== '*') {
    return weekday === '*'
      ? { ...timed, repeat: 'month', day: day.toUpperCase().replace(/^0/, '') }
      : parts;
  }
  if (weekday === '*') return { ...timed, repeat: 'day' };
  return weekday === '1-5'
    ? { ...timed, repeat: 'weekday' }
    : { ...timed, repeat: 'week', weekday };
}

export function timesOf(parts: Parts): Pick<Timing, 'cron' | 'at' | 'everyMinutes'> {
  const clock = parts.time.split(':').map(Number).reverse().join(' ');
  switch (parts.repeat) {
    case 'hour':
      return { cron: `${parts.minute} * * * *` };
    case 'day':
      return { cron: `${clock} * * *` };
    case 'weekday':
      return { cron: `${clock} * * 1-5` };
    case 'week':
      return { cron: `${clock} * * ${parts.weekday}` };
    case 'month':
      return { cron: `${clock} ${parts.day} * *` };
    case 'interval':
      return { everyMinutes: Math.max(0, Math.round(Number(parts.minutes))) };
    case 'once':
      return { at: parts.at };
    case 'cron':
      return { cron: parts.cron };
  }
}

/** Such as "Mon 4 Jan, 09:00", in the browser's time zone unless one is given. */
export function formatTime(time: string, timeZone?: string): string {
  const date = new Date(time);
  return date.toLocaleString('en-GB', {
    weekday: 'short',
    day: 'numeric',
    month: 'short',
    year: date.getFullYear() === new Date().getFullYear() ? undefined : 'numeric',
    hour: '2-digit',
    minute: '2-digit',
    timeZone,
  });
}
