import { expect, test } from 'vitest';
import { partsOf, timesOf } from './timing';

test.each([
  ['15 * * * *', 'hour'],
  ['0 9 * * *', 'day'],
  ['30 17 * * 1-5', 'weekday'],
  ['5 0 * * 0', 'week'],
  ['0 9 28 * *', 'month'],
  ['0 9 L * *', 'month'],
  ['0 * * * 1-5', 'cron'],
  ['0 9 1 * 1', 'cron'],
  ['*/5 * * * *', 'cron'],
  ['@daily', 'cron'],
])('%s is shown as "%s" and saved as it was', (cron, repeat) => {
  expect(partsOf({ cron }).repeat).toBe(repeat);
  expect(timesOf(partsOf({ cron }))).toEqual({ cron });
});

test.each(['2030-07-01T07:00:00Z', '2030-07-01T08:00:00+01:00', '2030-07-01 09:00'])(
  '%s is shown by the clocks of its time zone',
  (at) => expect(partsOf({ at, timeZone: 'Europe/Berlin' }).at).toBe('2030-07-01T09:00'),
);
