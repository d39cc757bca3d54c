import { expect, it } from 'vitest';
import { formatAgo, formatCost, splitModel } from './format';

it.each([
  [null, 'cost unknown'],
  [undefined, 'cost unknown'],
  [0, '$0'],
  [0.00004, '<$0.001'],
  [0.0123, '$0.012'],
  [1.5, '$1.50'],
])('shows a cost of %s as %s', (usd, text) => {
  expect(formatCost(usd)).toBe(text);
});

it.each([
  ['2027-03-10T12:00:30Z', 'just now'],
  ['2027-03-10T11:58:00Z', '2 minutes ago'],
  ['2027-03-09T11:00:00Z', 'yesterday'],
  ['2024-01-01T00:00:00Z', '3 years ago'],
])('shows %s as %s', (time, text) => {
  expect(formatAgo(time, Date.parse('2027-03-10T12:00:00Z'))).toBe(text);
});

it('splits a model at its first slash', () => {
  expect(splitModel('router/maker/big')).toEqual({ provider: 'router', name: 'maker/big' });
  expect(splitModel('bare')).toEqual({ provider: '', name: 'bare' });
});
