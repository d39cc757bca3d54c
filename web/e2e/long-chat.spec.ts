import { call, gate, say } from './support/model';
import { expect, test } from './support/test';

const EXCHANGES = 5000;

/** Repeats the one run in the database, numbering each copy. Real runs would take minutes. */
const REPEAT = `
  WITH RECURSIVE copy (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM copy WHERE n < ${EXCHANGES})
  INSERT INTO events (org_id, chat_id, seq, run_id, at, body)
  SELECT org_id, chat_id, seq + (n - 1) * (SELECT MAX(seq) FROM events), printf('%032x', n), at,
         REPLACE(body, 'no. 1', 'no. ' || n)
  FROM copy, events WHERE body ->> 'type' NOT IN ('prompt', 'note')`;

test('a chat of 10,000 messages loads one page, scrolls back without a jump and opens at a hit', async ({
  app,
  page,
  install,
  model,
}) => {
  model.play([say('Answer no. 1\n\n- with\n- a list')]);
  await app.send('Question no. 1');
  await app.answered('Answer no. 1');
  await install.kill();
  install.sql(REPEAT);
  const url = page.url();
  await page.goto('about:blank');
  await install.start();

  let pages = 0;
  page.on('response', (response) => (pages += Number(response.url().includes('/log?'))));
  await page.goto(url);
  await expect(page.getByText(`Answer no. ${EXCHANGES}`)).toBeInViewport();
  expect(pages).toBe(1);

  // After each step up, the row that was at the top must have moved by exactly that step.
  const step = 400;
  while (pages < 4) {
    const moved = await app.messages.evaluate(async (list, step) => {
      const row = [...list.querySelectorAll('article')].find(
        (article) => article.getBoundingClientRect().top > 0,
      );
      const top = () => row?.getBoundingClientRect().top ?? NaN;
      const before = top();
      list.scrollTop -= step;
      for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
      return top() - before;
    }, step);
    expect(Math.abs(moved - step)).toBeLessThan(2);
    expect(await app.messages.getByRole('article').count()).toBeLessThan(50);
  }

  const numbers = (await app.answers.allInnerTexts()).map((text) => Number(/\d+/.exec(text)));
  expect(numbers).toEqual(numbers.map((_, index) => Math.min(...numbers) + index));
  await app.button('Go to the end').click();
  await expect(page.getByText(`Answer no. ${EXCHANGES}`)).toBeInViewport();

  // Only the first run is in the search index, since the copies went round the server.
  await app.palette('answer list');
  await page.getByRole('option', { name: /^Answer no\. 1 / }).click();
  const hit = app.messages.locator('[aria-current=location]');
  await expect(hit).toHaveText(/Answer no\. 1\s/);
  await expect(hit).toBeInViewport();
});

test('the view follows a growing answer, but not once the reader has scrolled up', async ({
  app,
  page,
  model,
}) => {
  const paragraphs = (name: string) =>
    Array.from({ length: 60 }, (_, n) => say(`${name} ${n + 1}.\n\n`));
  const [first, second] = [gate(), gate()];
  model.play([
    ...paragraphs('Early'),
    first.closed,
    ...paragraphs('Middle'),
    second.closed,
    ...paragraphs('Late'),
  ]);
  await app.send('Write a lot');
  await expect(page.getByText('Early 60.')).toBeInViewport();
  await app.box.fill('A\nlong\ndraft\nthat\ntakes\nroom\nfrom\nthe\nchat');
  first.open();
  await expect(page.getByText('Middle 60.')).toBeInViewport();

  await app.messages.hover();
  await page.mouse.wheel(0, -1000);
  await expect(page.getByText('Middle 25.')).toBeInViewport();
  second.open();
  await expect(app.button('Stop')).toBeHidden();
  await expect(page.getByText('Late 60.')).toBeAttached();
  await expect(page.getByText('Middle 25.')).toBeInViewport();

  await app.button('Go to the end').click();
  await expect(page.getByText('Late 60.')).toBeInViewport();
  await expect(app.button('Go to the end')).toBeHidden();
});

test('the view follows a run of many steps', async ({ app, page, model }) => {
  const write = (path: string, index: number) =>
    call('write', { path, content: 'a\nb\nc\nd\ne\nf\n' }, index);
  const steps = Array.from({ length: 8 }, (_, step) => [
    say(`Step ${step}.`),
    ...['x', 'y', 'z'].map((name, index) => write(`${name}${step}.txt`, index)),
  ]);
  const { closed, open } = gate();
  model.play(...steps, [closed, say('All written.')]);
  await app.send('Write many files');
  await expect(app.button(/^Wrote z7\.txt/)).toBeInViewport();
  await expect(page.getByText('Working…')).toBeInViewport();
  open();
  await expect(page.getByText('All written.')).toBeInViewport();
});
