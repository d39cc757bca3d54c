import { expect, test } from 'vitest';
import { Sentences } from './sentences';

const sentences = (answer: string) => new Sentences().last(answer);
const finishedSentences = (draft: string) => new Sentences().next(draft);

const ANSWER = `## The plan

It costs **3.50 euros, e.g. in cash. Really** cheap! See [the docs. All](https://a.example/x) or
https://www.example.com/long/path today. 🎉

\`\`\`sh
rm -rf build. Then stop.
\`\`\`

1. Open \`notes.md\` first.
2. Run \`a. B | c\` now

   Then \`npm test\` in \`web/src\`.
   - It takes 5~10 minutes.

     Or 2*3.
3. Done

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
    'Then npm test in web/src.',
    'It takes 5~10 minutes.',
    'Or 2*3.',
    'Done',
    '你好。',
    '再见。',
  ]);
});

test('however a stream is cut, and if it is sent anew, each sentence is spoken once', () => {
  for (const step of [1, 7, 19, 50, 120]) {
    const [answer, spoken] = [new Sentences(), [] as string[]];
    for (let end = 0; end <= ANSWER.length; end += step) {
      spoken.push(...answer.next(ANSWER.slice(0, end)), ...answer.next(''));
    }
    expect(spoken).toContain('Done');
    expect([...spoken, ...answer.last(ANSWER)], `by ${step}`).toEqual(sentences(ANSWER));
  }
});

test('blocks that are over are not read again', () => {
  const answer = new Sentences();
  expect(answer.next('One.\n\n- Two.\n- Three.\n- Fo')).toEqual(['One.', 'Two.', 'Three.']);
  // A fence in their place would swallow all that follows.
  expect(answer.next('```\n\n\n- Two.\n- Three.\n- Four. Fi')).toEqual(['Four.']);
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
