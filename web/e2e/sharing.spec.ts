import type { Browser, BrowserContextOptions } from '@playwright/test';
import { inspect } from './support/inspect';
import type { Install } from './support/install';
import { call, say } from './support/model';
import { App, expect, test } from './support/test';

const STUDIO = '?workspace=team.studio';

const LOOKS = {
  desktop: { colorScheme: 'dark' },
  phone: { colorScheme: 'light', viewport: { width: 375, height: 740 }, hasTouch: true },
} satisfies Record<string, BrowserContextOptions>;

/** A new member, and a way to open the app as them in a browser of their own. */
async function colleague(browser: Browser, install: Install, name: string, role = 'member') {
  const email = `${name}@example.com`;
  const { id } = await install.api('POST', '/users', { email, role });
  const { token } = await install.api<{ token: string }>('POST', '/tokens', { user: email });
  async function open(path: string) {
    const page = await browser.newPage();
    await page.addInitScript((it) => localStorage.setItem('workstead.token', it), `"${token}"`);
    await page.goto(install.url + path);
    return new App(page);
  }
  return { id, open };
}

async function studio(install: Install, ...members: { id: string }[]) {
  await install.api('POST', '/workspaces', { name: 'Studio', shared: true });
  for (const { id } of members) await install.api('PUT', `/workspaces/team.studio/members/${id}`);
}

/** On a phone, Enter starts a new line. */
async function send(app: App, text: string) {
  await app.box.fill(text);
  await app.button('Send').click();
}

for (const [look, options] of Object.entries(LOOKS)) {
  test.describe(look, () => {
    test.use(options);

    async function workspaceMenu(app: App, workspace: string, item: string) {
      if (look === 'phone') await app.button('Open sidebar').click();
      await app.menu(`Workspace: ${workspace}`, item);
    }

    test('two people share a project, a chat and an approval, until one is taken off', async ({
      app,
      page,
      browser,
      install,
      model,
    }) => {
      test.slow();
      const bob = await colleague(browser, install, 'bob');
      await install.api('POST', '/projects', { name: 'Shop', rights: { delegation: 'ask' } });
      await page.reload();
      await workspaceMenu(app, 'Personal', 'New workspace');
      await app.field('Name').fill('Studio');
      await page.getByRole('radio', { name: /^Shared/ }).check();
      await inspect(page, 'new-workspace');
      await app.button('Create').click();
      await page.waitForURL(/chats.*team\.studio/);
      await workspaceMenu(app, 'Studio', 'Members');
      await app.pick('Members: Add someone', 'bob@example.com');
      await page.getByRole('group', { name: 'bob@example.com' }).waitFor();
      await inspect(page, 'members');

      await page.goto(`${install.url}/projects/shop/people`);
      await page.getByText('Only you').waitFor();
      await inspect(page, 'private');
      await app.button('Share…').click();
      await expect(page.getByRole('dialog')).toContainText('Its chats stay here');
      await page.getByRole('radio', { name: /^Everyone/ }).waitFor();
      await inspect(page, 'share');
      await app.button('Move and share').click();
      await page.waitForURL(/people.*team\.studio/);

      const chat = await install.api('POST', `/chats${STUDIO}`, { projectId: 'shop' });
      const other = await bob.open(`/chats/${chat.id}${STUDIO}`);
      model.play([say('Tea.')], [say('Two euros.')]);
      await send(other, 'What do we sell?');
      await other.answered('Tea.');
      await page.goto(`${install.url}/chats/${chat.id}${STUDIO}`);
      await send(app, 'And at what price?');
      await app.answered('Two euros.');
      const from = (name: string) => ({ name: `Message from ${name}` });
      await expect(other.page.getByRole('article', from('Owner'))).toContainText('what price');
      await expect(page.getByRole('article', from('bob@example.com'))).toContainText('we sell');

      model.play([call('write', { path: 'prices.txt', content: '250' })], [say('Written.')]);
      await send(other, 'Write it down');
      await page.getByText('It waits for bob@example.com. You can decide it too.').waitFor();
      await inspect(page, 'chat');
      await page.getByRole('button', { name: /^Allow once/ }).click();
      await other.answered('Written.');

      await page.goto(`${install.url}/projects/shop/people${STUDIO}`);
      await page.getByRole('radio', { name: /^Named people/ }).check();
      await expect(app.toggle('bob@example.com')).not.toBeChecked();
      await inspect(page, 'people');
      await app.button('Save').click();
      await expect(other.page.locator('body')).not.toContainText(/we sell|Shop/);

      await workspaceMenu(app, 'Studio', 'Members');
      await app.button('Remove').click();
      await page.getByRole('dialog', { name: 'Remove from workspace' }).waitFor();
      await inspect(page, 'remove');
      await app.button('Remove').click();
      await other.page.waitForURL((url) => !url.search.includes('studio'));
      await other.page.close();
    });
  });
}

test('an admin joins, and takes over a project whose people have gone', async ({
  browser,
  install,
}) => {
  const ada = await colleague(browser, install, 'ada', 'admin');
  const me = await install.api('GET', '/me');
  await studio(install);
  await install.api('POST', `/projects${STUDIO}`, { name: 'Merger', people: [me.id] });
  await install.api('DELETE', `/workspaces/team.studio/members/${me.id}`);

  const app = await ada.open('/');
  await app.menu('Workspace: Personal', 'Join a workspace');
  await app.button('Join Studio').waitFor();
  await inspect(app.page, 'join');
  await app.button('Join Studio').click();
  await app.page.waitForURL(/chats.*team\.studio/);
  await app.menu('Workspace: Studio', 'Members');
  await app.button('Take over').waitFor();
  await expect(app.page.locator('body')).not.toContainText('Merger');
  await inspect(app.page, 'abandoned');
  await app.button('Take over').click();
  await app.button('Close').click();
  await expect(app.folder('Merger')).toBeVisible();
  await app.page.close();
});

test('two people and two tabs never move each other’s chat', async ({
  app,
  page,
  context,
  browser,
  install,
  model,
}) => {
  const bob = await colleague(browser, install, 'bob');
  await studio(install, bob);
  for (const name of ['Shop', 'Site']) {
    await install.api('POST', `/projects${STUDIO}`, { name, instructions: `${name} rules.` });
  }
  await page.goto(`${install.url}/${STUDIO}`);
  await app.button('Project: No project').waitFor();
  const tab = new App(await context.newPage());
  await tab.page.goto(`${install.url}/${STUDIO}`);
  await tab.button('Project: No project').waitFor();
  const other = await bob.open(`/${STUDIO}`);
  await other.button('Project: No project').waitFor();
  expect(new Set([app, tab, other].map(({ chatId }) => chatId)).size).toBe(3);

  await app.pick('Project: No project', 'Shop');
  await app.button('Project: Shop').waitFor();
  await tab.pick('Project: No project', 'Site');
  await tab.button('Project: Site').waitFor();
  await other.ask(model, 'Where am I?');
  expect(model.everything).not.toContain('rules.');
  await app.ask(model, 'Where am I?');
  expect(model.everything).toContain('Shop rules.');
  expect(model.everything).not.toContain('Site rules.');

  // The last pick is kept on the server, and so holds in a browser that has just signed in.
  await other.page.goto(`${install.url}/${STUDIO}`);
  await other.pick('Project: No project', 'Shop');
  await other.button('Project: Shop').waitFor();
  await other.page.close();
  const again = await bob.open(`/${STUDIO}`);
  await expect(again.button('Project: Shop')).toBeVisible();
  await again.page.close();
  await page.goto(`${install.url}/${STUDIO}`);
  await expect(app.button('Project: Site')).toBeVisible();
});

test('a new project names its people, and its open tab is in sight', async ({
  app,
  page,
  browser,
  install,
}) => {
  await studio(
    install,
    await colleague(browser, install, 'bob'),
    await colleague(browser, install, 'cy'),
  );
  await page.setViewportSize(LOOKS.phone.viewport);
  await page.goto(`${install.url}/projects${STUDIO}`);
  await app.button('New project').click();
  await app.field('Name').fill('Merger');
  await page.locator('summary', { hasText: 'People' }).click();
  await page.getByRole('radio', { name: /^Named people/ }).check();
  await app.toggle('bob@example.com').click();
  await inspect(page, 'new-project');
  await app.button('Create project').click();
  await app.tab('People').click();
  await expect(app.toggle('bob@example.com')).toBeChecked();
  await expect(app.toggle('cy@example.com')).not.toBeChecked();
  await expect(app.tab('People')).toBeInViewport({ ratio: 0.99 });
  await inspect(page, 'tabs');
});

test('a member is not offered to link a folder of the server', async ({ browser, install }) => {
  const app = await (await colleague(browser, install, 'bob')).open('/projects');
  await expect(app.button('New project')).toBeVisible();
  await expect(app.button('Link a folder')).toHaveCount(0);
  await app.page.close();
});

test('a person alone is offered no sharing', async ({ app, page }) => {
  await app.button('Workspace: Personal').click();
  await expect(page.getByRole('menuitem')).toHaveText(['Personal', /^New/, /^Rename/]);
  await page.getByRole('menuitem', { name: 'New workspace' }).click();
  await app.field('Name').waitFor();
  await expect(page.getByRole('radio')).toHaveCount(0);
});
