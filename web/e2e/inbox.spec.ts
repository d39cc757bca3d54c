import type { BrowserContext, Page } from '@playwright/test';
import { card, SCREENS, shopChat } from './support/approvals';
import { inspect } from './support/inspect';
import { call, say } from './support/model';
import { expect, test } from './support/test';

const touch = (file: string) => [call('bash', { command: `touch ${file}` })];

for (const { name, ...screen } of SCREENS) {
  test(`the Inbox holds all that waits, on a ${name}`, async ({ app, page, install, model }) => {
    await page.setViewportSize(screen.viewport);
    await page.emulateMedia({ colorScheme: screen.colorScheme });
    const first = await shopChat(install, { delegation: 'ask' });
    const second = await install.api('POST', '/chats', { projectId: 'shop' });
    await page.goto(`${install.url}/inbox`);
    await expect(page.getByText('Nothing waits for you')).toBeVisible();
    await inspect(page, 'empty');

    model.play(touch('a'), [call('write', { path: 'hours.md', content: '# Hours\n\n9 to 5\n' })]);
    await install.api('POST', `/chats/${first.id}/messages`, { text: 'Make a file' });
    await expect(page).toHaveTitle('(1) Inbox · Workstead');
    await install.api('POST', `/chats/${second.id}/messages`, { text: 'Write the hours down' });
    await expect(page).toHaveTitle('(2) Inbox · Workstead');
    const change = card(page, 'Make this change?');
    await expect(change.getByRole('button', { name: 'Allow once' })).toBeEnabled();
    await inspect(page, 'inbox');

    await change.getByRole('button', { name: 'Allow once' }).click();
    await expect(page).toHaveTitle('(1) Inbox · Workstead');
    await card(page, 'Run this command?').getByRole('link', { name: 'Make a file' }).click();
    await expect(app.title).toHaveText('Make a file');
    await app.button('Allow once').click();
    await app.answered('Done.');
    await expect(page).toHaveTitle('Make a file · Workstead');
  });
}

test('a chat that waits is marked wherever it is listed', async ({ app, page, install, model }) => {
  const chat = await shopChat(install, { delegation: 'ask' });
  model.play(touch('a'));
  await install.api('POST', `/chats/${chat.id}/messages`, { text: 'Make a file' });
  const mark = page.getByRole('img', { name: 'Waiting for you' });
  await expect(app.link('Inbox 1')).toBeVisible();
  await expect(app.folder('Shop').locator(mark)).toBeVisible();
  for (const list of ['Chats', 'Board']) {
    await app.link(list).click();
    await expect(app.title).toHaveText(list);
    await expect(page.getByRole('main').locator(mark)).toBeVisible();
  }
  await inspect(page, 'board');
});

test('the Inbox reaches into other workspaces', async ({ app, page, install, model }) => {
  await install.api('POST', '/workspaces', { name: 'Work' });
  const project = { name: 'Shop', rights: { delegation: 'ask' } };
  const { id: projectId } = await install.api('POST', '/projects?workspace=work', project);
  const chat = await install.api('POST', '/chats?workspace=work', { projectId });
  await app.link('Inbox').click();
  model.play(touch('a'), touch('b'));
  await install.api('POST', `/chats/${chat.id}/messages`, { text: 'Make files' });
  await app.button('Allow once').click();
  await expect(card(page, 'Run this command?')).toContainText('touch b');
  await expect(card(page, 'Run this command?')).toContainText('Work/Shop/Make files');

  await page.getByRole('link', { name: 'Make files' }).click();
  await expect(app.button('Workspace: Work')).toBeVisible();
  await app.button('Allow once').click();
  await app.answered('Done.');
});

test('whoever answers second is told', async ({ app, page, install, model }) => {
  const chat = await shopChat(install, { delegation: 'ask' });
  model.play(touch('a'));
  await page.goto(chat.url);
  await app.send('Make a file');
  await page.route('**/approvals/*/decision', async (route) => {
    const path = route.request().url().split('/api/v1')[1] ?? '';
    await install.api('POST', path, { choice: 'no' });
    await route.continue();
  });
  await app.button('Allow once').click();
  await expect(page.getByText(/decided already|no longer waits/)).toBeVisible();
  await expect(app.button(/^Refused/)).toBeVisible();
});

test('an Inbox that cannot be loaded says why', async ({ app, page }) => {
  await page.route('**/api/v1/inbox', (route) => route.abort());
  await page.reload();
  await app.link('Inbox').click();
  await expect(page.getByRole('alert')).toContainText('Cannot reach the server');
  await page.unrouteAll();
  await app.button('Try again').click();
  await expect(page.getByText('Nothing waits for you')).toBeVisible();
});

declare global {
  interface Window {
    raised: Notification[];
  }
}

/** Keeps each page's notifications, since a test cannot see the desktop. */
async function keepNotifications(context: BrowserContext) {
  await context.grantPermissions(['notifications']);
  await context.addInitScript(() => {
    window.raised = [];
    window.Notification = class extends Notification {
      constructor(title: string, options?: NotificationOptions) {
        super(title, options);
        window.raised.push(this);
      }
    };
  });
}

const raised = (page: Page) =>
  page.evaluate(() => window.raised.map(({ title, body }) => `${title}: ${body}`));

const locks = (page: Page) =>
  page.evaluate(async () => JSON.stringify(await navigator.locks.query()));

test('notifications come once, for what is not in view, and a click opens it', async ({
  app,
  page,
  context,
  install,
  model,
}) => {
  await keepNotifications(context);
  const chat = await shopChat(install, { delegation: 'ask' });
  const watched = await install.api('POST', '/chats', {});
  await page.goto(`${install.url}/inbox`);
  await expect(app.button('Turn on')).toBeVisible();
  await inspect(page, 'offer');
  await app.button('Turn on').click();
  await app.link('Settings').click();
  await app.tab('Notifications').click();
  await expect(app.toggle('Notify me in this browser')).toBeChecked();
  await inspect(page, 'setting');

  // A run that ends in the other tab's view is no news to this one either.
  const other = await context.newPage();
  await other.goto(`${install.url}/chats/${watched.id}`);
  await expect.poll(() => locks(page)).toContain(`in-view:/chats/${watched.id}`);
  model.play([say('Seen.')], touch('a'));
  await install.api('POST', `/chats/${watched.id}/messages`, { text: 'Hello' });
  await expect(other.getByRole('button', { name: 'Retry' })).toBeVisible();

  await install.api('POST', `/chats/${chat.id}/messages`, { text: 'Make a file' });
  const news = ['Notifications are on: ', 'Make a file: Run this command?\ntouch a'];
  await expect.poll(() => raised(page)).toEqual(news);
  await expect(other).toHaveTitle(/^\(1\)/);
  expect(await raised(other)).toEqual([]);
  await page.evaluate(() => window.raised.at(-1)?.dispatchEvent(new Event('click')));
  await expect(card(page, 'Run this command?')).toBeVisible();

  // When the tab that notifies is closed, the other takes over.
  await page.close();
  await expect.poll(() => locks(other)).toContain('"pending":[]');
  const { items } = await install.api<{ items: { id: string }[] }>('GET', '/inbox');
  await install.api('POST', `/approvals/${items[0]?.id}/decision`, { choice: 'once' });
  await expect.poll(() => raised(other)).toEqual(['Make a file: The run is done.']);

  model.play({ status: 400, message: 'No.' });
  await install.api('POST', `/chats/${chat.id}/messages`, { text: 'Again', unattended: true });
  await expect
    .poll(async () => (await raised(other)).join())
    .toContain('Shop · Failed: Make a file');
});

test('notifications stay off when the browser refuses them', async ({ app, page }) => {
  await app.link('Settings').click();
  await app.tab('Notifications').click();
  await app.toggle('Notify me in this browser').click();
  await expect(page.getByText('The browser did not allow notifications')).toBeVisible();
  await expect(app.toggle('Notify me in this browser')).not.toBeChecked();
});
