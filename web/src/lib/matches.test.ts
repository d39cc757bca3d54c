import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matches } from './matches';

test.each([
  ['The Café is a cafeteria', 'cafe', ['Café', 'cafe']],
  ['Die Straße', 'STRASSE', ['Straße']],
  ['今年的预算很紧', '预算', ['预算']],
  ['C++ or foo-bar (a.*)', 'c++ "foo-bar" .*', ['C++', 'foo', 'bar']],
  ['a cat is not a bobcat', 'cat', ['cat']],
  ['anything', '"', []],
])('in %s, %s marks %j', (text, typed, marked) => {
  const found = matches(text, typed).filter((stretch) => stretch.found);
  expect(found.map((stretch) => stretch.text)).toEqual(marked);
});

test('the stretches make up the text', () => {
  const anyText = fc.string({ unit: 'grapheme' });
  fc.assert(
    fc.property(anyText, anyText, (text, more) => {
      const stretches = matches(text + more, more);
      expect(stretches.map((stretch) => stretch.text).join('')).toBe(text + more);
    }),
    { seed: 1 },
  );
});
