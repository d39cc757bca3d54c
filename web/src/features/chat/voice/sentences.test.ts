import { expect, test } from 'vitest';
import { finishedSentences, sentences } from './sentences';

const ANSWER = `## The plan

It costs **3.50 euros, e.g. in cash. Really** cheap! See [the docs. All](https://a.example/x) or
https://www.example.com/long/path today. 🎉

\`\`\`sh
rm -rf build. Then stop.
\`\`\`

1. Open \`notes.md\` first.
2. Run \`a. B | c\` now

| Left. Side | Right |
| --- | --- |
| a | b |

你好。再见。
`;

test('Markdown, code and tables are not read aloud', () => {
  expect(sentences(ANSWER)).toEqual([
    'The plan',
    'It costs 3.50 euros, e.g. in cash.',
    'Really cheap!',
    'See the docs.',
    'All or example.com today.',
    'Open notes.md first.',
    'Run now',
    '你好。',
    '再见。',
  ]);
});

test('wherever a stream stands, what is spoken is how the whole answer begins', () => {
  const whole = sentences(ANSWER);
  for (let end = 0; end <= ANSWER.length; end++) {
    const early = finishedSentences(ANSWER.slice(0, end));
    expect(early, ANSWER.slice(0, end)).toEqual(whole.slice(0, early.length));
  }
});

test('a sentence is spoken as soon as the next one or a block begins', () => {
  expect(finishedSentences('It is sunny. Take')).toEqual(['It is sunny.']);
  expect(finishedSentences('Like this:\n\n```js\nlet')).toEqual(['Like this:']);
  expect(finishedSentences('It is 3.')).toEqual([]);
});

test('an endless sentence is spoken in pieces, with no word lost', () => {
  const pieces = sentences('word '.repeat(2000));
  expect(Math.max(...pieces.map(({ length }) => length))).toBeLessThanOrEqual(600);
  expect(pieces.join(' ').split(' ')).toHaveLength(2000);
});
