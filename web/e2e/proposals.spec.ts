import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { inspect } from './support/inspect';
import type { Install } from './support/install';
import { call, say } from './support/model';
import { expect, test } from './support/test';

const bash = (command: string) => [call('bash', { command })];
const PRICES = Array.from({ length: 20 }, (_, at) => `item ${at + 1}: 10\n`).join('');

async function openShop(install: Install) {
  const folder = install.repository('shop', { 'prices.txt': PRICES, 'README.md': '# Shop\n' });
  const project = await install.project({ name: 'Shop', workingDirectory: folder });
  const path = (file: string) => join(folder, file);
  return {
    id: project.id,
    read: (file: string) => (existsSync(path(file)) ? readFileSync(path(file), 'utf8') : null),
    write: (file: string, text: string) => writeFileSync(path(file), text),
  };
}

async function inspectOnPhone(page: Page, name: string) {
  const size = page.viewportSize();
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.setViewportSize({ width: 375, height: 800 });
  await inspect(page, name);
  if (size) await page.setViewportSize(size);
  await page.emulateMedia({ colorScheme: 'light' });
}

test('a chat’s proposal is checked, sent back, accepted in part and undone', async ({
  app,
  page,
  install,
  model,
}) => {
  const shop = await openShop(install);
  await page.goto(`${install.url}/projects/shop/proposals`);
  await expect(page.getByText('No proposals yet')).toBeVisible();
  await page.getByRole('radio', { name: /Accept when the checks pass/ }).check();
  await app.button('Save').click();
  await expect(page.getByRole('alert')).toContainText('Add a check command');
  await app.button('Add a check').press('Enter');
  await page.keyboard.type('cat CHANGES.md');
  await app.button('Save').click();
  await expect(page.getByText('Settings saved')).toBeVisible();

  const chat = await install.api('POST', '/chats', { projectId: shop.id });
  await page.goto(`${install.url}/chats/${chat.id}`);
  await app.toggle('Work on a private copy').click();
  await expect(page.getByText('in a private copy of')).toBeVisible();
  await inspect(page, 'switch');
  model.play(
    bash(
      "sed -i '2s/10/12/;19s/10/99/' prices.txt; echo '# The shop' > README.md; echo x > scratch.txt",
    ),
    [say('I raised **two** prices.')],
  );
  await app.send('Raise the prices');
  const bar = page.getByRole('group', { name: 'Private copy' });
  await expect(bar).toContainText('3 files · 0 of 1 check passed');
  await inspect(page, 'chat');
  expect(shop.read('prices.txt')).toBe(PRICES);

  shop.write('README.md', '# My shop\n');
  await bar.getByRole('link', { name: 'Review' }).click();
  const checks = page.getByRole('list', { name: 'Checks' });
  await expect(checks).toContainText('No such file');
  model.play(bash('echo Prices rose. > CHANGES.md'), [say('I raised two prices, and noted that.')]);
  await app.button('Send back').click();
  await app.field('What should change?').fill('Note it in CHANGES.md');
  await page.getByRole('dialog').getByRole('button', { name: 'Send back' }).click();
  await expect(checks).toContainText('Passed');
  expect(model.everything).toContain('Note it in CHANGES.md');

  await expect(page.getByRole('group', { name: 'Conflicts' })).toContainText('README.md');
  await expect(app.button('Accept')).toBeDisabled();
  await page.getByRole('radio', { name: 'Take the proposal’s' }).check();
  await app.field('Accept scratch.txt').uncheck();
  await app.field('Part 2 of prices.txt').press('Space');
  await page.setViewportSize({ width: 1280, height: 1300 });
  await inspect(page, 'proposal');
  await inspectOnPhone(page, 'proposal-phone');
  await app.button('Accept selected').click();
  await expect(page.getByText('Accepted in part')).toBeVisible();
  expect(shop.read('prices.txt')).toBe(PRICES.replace('item 2: 10', 'item 2: 12'));
  expect([shop.read('README.md'), shop.read('scratch.txt')]).toEqual(['# The shop\n', null]);

  await page.getByRole('main').getByRole('button', { name: 'Undo' }).click();
  await expect(app.button('Redo')).toBeVisible();
  expect([shop.read('prices.txt'), shop.read('README.md')]).toEqual([PRICES, '# My shop\n']);

  await page.getByRole('main').getByRole('link', { name: 'Shop' }).click();
  await expect(
    page.getByRole('main').getByRole('link', { name: /Raise the prices/ }),
  ).toContainText('Undone');
  await inspect(page, 'tab');
  await inspectOnPhone(page, 'tab-phone');
});

test('proposals are decided from the Inbox', async ({ app, page, install, model }) => {
  const shop = await openShop(install);
  await page.goto(`${install.url}/inbox`);
  const propose = async (file: string) => {
    const chat = await install.api('POST', '/chats', { projectId: shop.id, privateCopy: true });
    model.play(
      [call('write', { path: file, content: 'Open on Sundays.\n' })],
      [say('I wrote the hours down.')],
    );
    await install.api('POST', `/chats/${chat.id}/messages`, { text: 'Write the hours down' });
    await expect(page.getByRole('list', { name: 'Changed files' })).toContainText(file);
  };

  await propose('wrong.md');
  await expect(app.button('Accept')).toBeEnabled();
  await inspect(page, 'inbox');
  await app.button('Reject').click();
  await page.getByRole('dialog').getByRole('button', { name: 'Reject' }).click();
  await expect(page.getByText('wrong.md')).toHaveCount(0);

  await propose('hours.md');
  await app.button('Accept').click();
  await expect(page.getByText('Proposal accepted')).toBeVisible();
  expect([shop.read('wrong.md'), shop.read('hours.md')]).toEqual([null, 'Open on Sundays.\n']);
});

test('a copy that changed after its proposal is accepted as shown', async ({
  app,
  page,
  install,
  model,
}) => {
  const shop = await openShop(install);
  const chat = await install.api('POST', '/chats', { projectId: shop.id, privateCopy: true });
  model.play(bash('echo shown > hours.md'));
  await install.api('POST', `/chats/${chat.id}/messages`, { text: 'Write the hours down' });
  await page.goto(`${install.url}/inbox`);
  await expect(app.button('Accept')).toBeEnabled();
  const { copyId } = await install.api<{ copyId: string }>('GET', `/chats/${chat.id}`);
  await install.api('PUT', `/folders/${copyId}/documents/hours.md`, { text: 'later\n' });

  await app.button('Accept').click();
  await expect(page.getByRole('dialog')).toContainText('The copy has changed');
  await inspect(page, 'copy-changed');
  await app.button('Accept as shown').click();
  await expect(page.getByText('Proposal accepted')).toBeVisible();
  expect(shop.read('hours.md')).toBe('shown\n');
});
