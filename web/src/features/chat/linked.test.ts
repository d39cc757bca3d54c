import { expect, test } from 'vitest';
import { linkedIn } from './linked';

const SHOP = { path: '/code/my shop' };

test.each([
  ['src/cart.py', 'folder', 'src/cart.py'],
  ['./cart.py#L3', 'folder', 'cart.py'],
  ['cart.py:12:4', 'folder', 'cart.py'],
  ['/code/my%20shop/cart.py', 'folder', 'cart.py'],
  ['project:/assets/a%20b.pdf#page=2', 'assets', 'a b.pdf'],
  ['library:plan.md', 'library', 'plan.md'],
  ['drive:/system/README.md', 'drive', 'system/README.md'],
])('%s names a file', (href, root, file) => {
  expect(linkedIn(SHOP, href)).toEqual({ root, file });
});

test.each([
  '',
  '#top',
  '/settings',
  '/code/my%20shop-2/a',
  '../a',
  '~/a',
  '$ASSETS/a',
  'project:/MEMORY.md',
  'http://localhost:8000',
  '//example.com/a',
  '%ff',
])('"%s" names none', (href) => {
  expect(linkedIn(SHOP, href)).toBeUndefined();
});

test.each(['a.md', '/a.md', 'drive:/a.md'])('on the drive, %s is the chat’s own', (href) => {
  expect(linkedIn({ isDrive: true }, href)).toEqual({ root: 'folder', file: 'a.md' });
});
