import { call, type Reply, say, think } from './model';

/** A small repository with a bug, and the replies of a model that fixes it. */
export const SHOP = {
  'AGENTS.md': 'Keep all money in whole cents.\n',
  'cart.mjs': `export function total(items, discount = 0) {
  const cents = items.reduce((sum, item) => sum + item.cents * item.count, 0);
  return cents * (1 - discount);
}
`,
  'cart.test.mjs': `import assert from 'node:assert/strict';
import test from 'node:test';
import { total } from './cart.mjs';

test('adds up', () => assert.equal(total([{ cents: 250, count: 2 }]), 500));
test('discounts', () => assert.equal(total([{ cents: 999, count: 1 }], 0.15), 849));
`,
};

export const REQUEST =
  'Discounted totals have fractions of a cent\nFind out why, fix it and run the tests.';

export const FIX: Reply[] = [
  [think('The discount is probably applied without rounding.'), call('read', { path: 'cart.mjs' })],
  [
    call('edit', {
      path: 'cart.mjs',
      old_string: 'cents * (1 - discount)',
      new_string: 'Math.round(cents * (1 - discount))',
    }),
  ],
  [call('bash', { command: 'node --test' })],
  [
    say('`total` applied the discount and never rounded. It now rounds **once, at the end**, '),
    say('so errors cannot add up across items:\n\n```js\n'),
    say('total([{ cents: 999, count: 1 }], 0.15); // 849, was 849.15\n```\n\nBoth tests pass.'),
  ],
];
