import type { Page } from '@playwright/test';
import { inspect } from './support/inspect';
import type { Install } from './support/install';
import { call, gate, say } from './support/model';
import { expect, test } from './support/test';

const PHONE = { width: 390, height: 780 };
const DESK = { width: 1280, height: 800 };

async function inspectBothWays(page: Page, name: string) {
  await inspect(page, name);
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.setViewportSize(PHONE);
  await inspect(page, `${name}-phone-dark`);
  await page.emulateMedia({ colorScheme: 'light' });
  await page.setViewportSize(DESK);
}

const step = (name: string, agent: string) => ({ name, placements: [{ agent }] });
const write = (path: string, content: string) => [call('write', { path, content })];
const editor = (page: Page) => page.getByRole('textbox', { name: /^Text of/ });

async function layOut(install: Install, ...steps: object[]) {
  for (const name of ['Scout', 'Writer', 'Printer']) await install.api('POST', '/agents', { name });
  await install.api('PUT', '/projects/news/process', { type: 'workflow', steps });
}

test('a task crosses the board, is sent back, has its file edited and is advanced', async ({
  app,
  page,
  install,
  model,
}) => {
  await install.project({ name: 'News' });
  await page.goto(`${install.url}/projects/news/tasks`);
  await expect(app.button('Set up a process')).toBeVisible();
  await layOut(
    install,
    step('Research', 'scout'),
    step('Draft', 'writer'),
    { name: 'Approve', review: {} },
    step('Publish', 'printer'),
  );

  const research = gate();
  model.play(
    [research.closed, ...write('library:/sources.csv', 'site,visits\nshop,120\n')],
    [say('Two sources agree.')],
    write('library:/letter.md', '# May\n\nPrices rise.\n'),
    write('index.html', '<h1>May</h1>\n'),
    [
      say(
        'The **letter** is in [the Library](library:/letter.md).\n\n- It leads with prices\n- <script>alert(1)</script>',
      ),
    ],
  );
  await app.button('New task').press('Enter');
  await app.field('Request').fill('Write the May newsletter\nKeep it short.');
  await page.keyboard.press('Control+Enter');
  const column = (name: string) => page.getByRole('region', { name, exact: true });
  await expect(column('Research').getByRole('link')).toContainText(
    /Write the May newsletter.*Scout/,
  );
  research.open();
  await expect(column('Approve').getByRole('link')).toContainText('Needs a review');
  await inspectBothWays(page, 'board');

  await column('Approve').getByRole('link').press('Enter');
  await expect(page.getByRole('article', { name: 'Writer' })).toContainText('It leads with prices');
  await expect(page.getByRole('list', { name: 'Library files' })).toContainText([
    'letter.md',
    'sources.csv',
  ]);
  await expect(page.getByText('<h1>May</h1>')).toBeVisible();
  await inspectBothWays(page, 'review');

  await app.menu('Send back', 'To Draft');
  await expect(app.field('Comment')).toBeFocused();
  await page.keyboard.type('Lead with the good news.');
  model.play(write('library:/letter.md', '# May\n\nA new shop opens.\n'), [
    say('It now leads with the shop.'),
  ]);
  await app.menu('Send back', 'To Draft');
  await expect(page.getByRole('button', { name: /Sent back to Draft by/ })).toBeVisible();
  await expect(app.button('Advance')).toBeEnabled();
  expect(model.everything).toContain('Lead with the good news.');

  await page
    .getByRole('article', { name: 'Writer' })
    .getByRole('link', { name: 'letter.md' })
    .press('Enter');
  await expect(page.getByRole('group', { name: 'Preview' })).toContainText('A new shop opens.');
  await app.button('Source').click();
  await editor(page).fill('# May\n\nOur new shop opens on Friday.\n');
  await expect(app.button('Advance')).toBeDisabled();
  await inspectBothWays(page, 'editing');
  await app.button('Save').click();
  await expect(page.getByText('Edited', { exact: true })).toBeVisible();
  await app.button('Close the file').click();
  const chooser = page.waitForEvent('filechooser');
  await app.button('Replace sources.csv').click();
  await (
    await chooser
  ).setFiles({
    name: 'better.csv',
    mimeType: 'text/csv',
    buffer: Buffer.from('site,visits\nshop,900\n'),
  });
  await expect(page.getByText('Edited', { exact: true })).toHaveCount(2);

  model.play([call('grep', { pattern: 'shop', path: 'library:/' })], [say('Printed.')]);
  await app.button('Advance').press('Enter');
  await expect(page.getByRole('status').filter({ hasText: 'Done' })).toBeVisible();
  expect(model.sent('tool').join()).toMatch(/opens on Friday.*shop,900/s);
  const accepted = await install.api<{ text: string }>('GET', '/folders/news/documents/index.html');
  expect(accepted.text).toBe('<h1>May</h1>\n');
  await inspect(page, 'done');

  await page.getByRole('link', { name: 'Open the chat of Printer' }).click();
  await page.getByRole('link', { name: 'Task · Publish' }).click();
  await page.getByRole('main').getByRole('link', { name: 'News' }).click();
  await expect(column('Ended').getByRole('link')).toContainText('Done');

  await app.tab('Library').click();
  await page.getByRole('treeitem', { name: 'letter.md' }).click();
  await app.button('History').click();
  const versions = page.getByRole('list', { name: 'History' }).getByRole('listitem');
  await expect(versions).toContainText([
    /Saved by the owner.*on Friday/,
    /by an agent/,
    /by an agent/,
  ]);
  await versions
    .last()
    .getByRole('button', { name: /by an agent/ })
    .click();
  await expect(versions.last().getByRole('link', { name: /Write the May/ })).toBeVisible();
  await inspectBothWays(page, 'library');
  await versions.last().getByRole('button', { name: 'Restore' }).click();
  await expect(versions.first()).toContainText(/Current.*Prices rise/);
});

test('a task waits for its budget, fails, and is retried and rejected from the Inbox', async ({
  app,
  page,
  install,
  model,
}) => {
  await install.project({ name: 'News' });
  await layOut(install, step('Draft', 'writer'), { name: 'Approve', review: {} });
  const refusal = { status: 400, message: 'That model was retired.' };
  model.play(refusal, refusal, refusal);
  await install.api('PUT', '/projects/news/budget', { tokens: 1, period: 'day' });
  const { id } = await install.api('POST', '/projects/news/tasks', {
    text: 'Write the June newsletter',
  });
  await page.goto(`${install.url}/tasks/${id}`);
  await expect(page.getByRole('main').getByRole('button', { name: /budget/i })).toBeVisible();
  await expect(page.getByRole('main')).toContainText('Waits for a budget');
  await inspect(page, 'held');
  await install.api('PUT', '/projects/news/budget', { tokens: 1_000_000, period: 'day' });
  await expect(app.button('Retry')).toBeVisible({ timeout: 30_000 });
  await expect(page.getByRole('article', { name: 'Writer' })).toContainText(
    'That model was retired.',
  );
  await inspectBothWays(page, 'failed');

  await app.sidebar.getByRole('link', { name: /^Inbox/ }).click();
  await expect(app.title).toHaveText('Inbox');
  await app.field('Advice').fill('Try it again.');
  await inspect(page, 'inbox-failed');
  model.play(write('library:/june.md', 'Sunny.'), [say('June is written.')]);
  await app.button('Retry').click();
  await expect(page.getByRole('link', { name: 'june.md' })).toBeVisible();
  await expect(page.getByRole('main')).toContainText('June is written.');
  expect(model.everything).toContain('Try it again.');
  await inspectBothWays(page, 'inbox-review');

  await app.button('Reject').click();
  await page.getByRole('dialog').getByRole('button', { name: 'Reject' }).click();
  await expect(page.getByText('Nothing waits for you')).toBeVisible();
  await page.goto(`${install.url}/tasks/${id}`);
  await expect(page.getByRole('list', { name: 'History' })).toContainText('Rejected by');
});

test('the board shows a scheduled start, switches it on, and starts it by hand', async ({
  app,
  page,
  install,
}) => {
  await install.project({ name: 'News' });
  const request = 'Report on the week';
  await install.api('PUT', '/projects/news/process', {
    type: 'workflow',
    steps: [step('Write', 'Assistant')],
    starts: [{ request, schedule: { cron: '0 3 29 2 *', timeZone: 'UTC' }, on: false }],
  });
  await page.goto(`${install.url}/projects/news/tasks`);
  await expect(app.row(request).getByText('Off', { exact: true })).toBeVisible();
  await app.toggle('On').click();
  await expect(app.row(request)).toContainText('Next:');
  await app.button('Start now').click();
  await expect(page.getByRole('region', { name: 'Ended' })).toContainText(request);
  await expect(app.field('History')).toContainText('By hand');
  await inspectBothWays(page, 'starts');
});

test('what failed is skipped, and a task is given up', async ({ app, page, install, model }) => {
  await install.project({ name: 'News' });
  await layOut(install, step('Research', 'scout'), step('Draft', 'writer'));
  const refusal = { status: 400, message: 'That model was retired.' };
  model.play(...Array.from({ length: 6 }, () => refusal));
  const { id } = await install.api('POST', '/projects/news/tasks', { text: 'Write for July' });
  await page.goto(`${install.url}/tasks/${id}`);

  await app.button('Skip').click({ timeout: 30_000 });
  await expect(page.getByRole('article', { name: 'Writer' })).toContainText('was retired');
  await app.button('Give up').click({ timeout: 30_000 });
  await inspect(page, 'give-up');
  await page.getByRole('dialog').getByRole('button', { name: 'Give up' }).click();
  await expect(app.button('Retry')).toBeHidden();
  await expect(page.getByRole('dialog')).toBeHidden();
  await inspect(page, 'given-up');
  expect(await install.api('GET', `/tasks/${id}`)).toMatchObject({
    status: 'failed',
    step: 'Draft',
  });
});
