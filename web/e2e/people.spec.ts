import type { Browser } from '@playwright/test';
import { inspect } from './support/inspect';
import type { Install } from './support/install';
import { API_KEY, call, say } from './support/model';
import { App, expect, test } from './support/test';

function add(install: Install, name: string, role: string, org?: string) {
  return install.api('POST', '/users', { email: `${name}@example.com`, role, org });
}

/** Signs someone in, in a browser of their own. */
async function enter(browser: Browser, install: Install, name: string) {
  const user = `${name}@example.com`;
  const { token } = await install.api<{ token: string }>('POST', '/tokens', { user });
  const headers = { Authorization: `Bearer ${token}` };
  const made = await fetch(`${install.url}/api/v1/sign-in-codes`, { method: 'POST', headers });
  const page = await (await browser.newContext()).newPage();
  await page.goto(`${install.url}/sign-in#${((await made.json()) as { token: string }).token}`);
  return new App(page);
}

/** In light on a desk, and in dark on a phone. */
async function inspectBoth({ page }: App, name: string) {
  await inspect(page, name);
  const desk = page.viewportSize() ?? { width: 1280, height: 720 };
  await page.setViewportSize({ width: 375, height: 720 });
  await page.emulateMedia({ colorScheme: 'dark' });
  await inspect(page, `${name}-phone`);
  await page.setViewportSize(desk);
  await page.emulateMedia({ colorScheme: 'light' });
}

test('someone alone sees no organization, and the drive and feedback once they hold something', async ({
  app,
  install,
  model,
}) => {
  for (const name of ['Organization', 'Drive', 'Feedback', 'Proposed edits']) {
    await expect(app.link(name)).toHaveCount(0);
  }
  model.play([call('report', { text: 'A gap' })], [say('Reported.')]);
  await app.send('Go');
  await expect(app.link('Feedback')).toBeVisible();
  await install.api('POST', '/agents', { name: 'Pi', home: 'drive' });
  await expect(app.link('Drive')).toBeVisible();

  await app.link('Settings').click();
  await expect(app.page.getByRole('main')).not.toContainText(/organization/i);
  await inspect(app.page, 'alone');
  await app.page.getByRole('link', { name: 'Invite people' }).click();
  await expect(app.title).toHaveText('Invitations');
  await expect(app.field('Sections')).toHaveCount(0);
});

test('an owner edits and removes members, and the audit log says so', async ({
  app,
  install,
  browser,
}) => {
  const ada = await add(install, 'ada', 'admin');
  await install.api('PATCH', `/users/${ada.id}`, { name: 'Ada', department: 'Sales' });
  await add(install, 'mo', 'member');
  await add(install, 'olga', 'owner', 'Globex');
  const mo = await enter(browser, install, 'mo');
  await expect(mo.box).toBeVisible();

  await app.page.reload();
  await app.link('Organization').click();
  await expect(app.row('Owner')).toBeVisible();
  await app.button('Rename').click();
  await app.field('Name').fill('Acme');
  await app.field('Name').press('Enter');
  await expect(app.title).toHaveText('Acme');
  await expect(app.page.getByRole('region', { name: 'Other organizations' })).toContainText(
    'Globex',
  );

  await app.menu('Actions for mo@example.com', 'Edit');
  await expect(app.page.locator('datalist option')).toHaveText(['Sales']);
  await app.field('Name').fill('Mo');
  await app.field('Job role').fill('Buyer');
  await app.page.getByRole('radio', { name: /^Admin/ }).check();
  await inspectBoth(app, 'edit-member');
  await app.button('Save').click();
  await expect(app.row('Mo')).toContainText(/Buyer.*Admin/);
  await inspectBoth(app, 'members');

  await mo.link('Organization').click();
  await expect(mo.tab('Audit log')).toBeVisible();
  await expect(mo.row('Ada')).toBeVisible();
  await expect(mo.button('Actions for Ada')).toHaveCount(0);

  await app.menu('Actions for Mo', 'Remove');
  await inspect(app.page, 'remove-member');
  await app.button('Remove').click();
  await expect(app.row('Mo')).toHaveCount(0);
  await expect(mo.page).toHaveURL(/\/sign-in$/);

  await app.tab('Audit log').click();
  const entries = app.page.getByRole('article');
  await expect(entries.first()).toContainText('Removed mo@example.com');
  await inspectBoth(app, 'audit');
  await app.field('Filter the log').fill('buyer');
  await expect(entries).toHaveText([/from member to admin/]);
  await app.field('Done by').selectOption('Ada');
  await expect(app.page.getByText('Nothing matches')).toBeVisible();
});

test('a viewer reads what is shared, and is offered no change', async ({
  app,
  install,
  model,
  browser,
}) => {
  const viewer = await add(install, 'vi', 'viewer');
  const team = await install.api('POST', '/workspaces', { name: 'Studio', shared: true });
  await install.api('PUT', `/workspaces/${team.id}/members/${viewer.id}`);
  const project = await install.api('POST', `/projects?workspace=${team.id}`, {
    name: 'Site',
    instructions: 'Use tabs.',
  });
  const chat = await install.api('POST', `/chats?workspace=${team.id}`, { projectId: project.id });
  await app.page.goto(`${install.url}/chats/${chat.id}?workspace=${team.id}`);
  await app.ask(model, 'Plan the launch');

  const vi = await enter(browser, install, 'vi');
  const refused: string[] = [];
  vi.page.on('response', (response) => {
    if (response.status() === 403) refused.push(response.url());
  });
  const offers = async () => {
    await expect(vi.page.getByRole('img', { name: 'Loading' })).toHaveCount(0);
    // A viewer may add a guest, which only reads.
    const changes =
      /^(New|Link a|Edit|Retry|Fork|Undo|Save|Delete|Upload|Talk|Set up|Add(?! guest)|Remove|Invite|Rename|Statuses|Terminal)\b/;
    await expect(vi.page.getByRole('button', { name: changes, disabled: false })).toHaveCount(0);
  };
  await expect(vi.button('Workspace: Studio')).toBeVisible();
  await vi.link('Plan the launch').click();
  await expect(vi.answers).toHaveText('Answer 1.');
  await expect(vi.box).toHaveCount(0);
  await offers();
  await inspectBoth(vi, 'viewer-chat');
  await vi.button('Chat actions').click();
  await expect(vi.page.getByRole('menuitem')).toHaveText([/Export/, /Export/]);
  await vi.page.keyboard.press('Escape');

  for (const page of ['Board', 'Agents', 'Drive', 'Organization', 'Settings', 'Projects']) {
    const left = await vi.title.innerText();
    await vi.link(page).click();
    await expect(vi.title).not.toHaveText(left);
    await offers();
  }
  await vi.link('Board').click();
  await vi.page.getByRole('main').getByRole('link', { name: 'Plan the launch' }).hover();
  await vi.page.mouse.down();
  await vi.page.mouse.move(900, 400, { steps: 5 });
  await expect(vi.page.getByText(/^(Picked up|Over) /)).toHaveCount(0);
  await vi.page.mouse.up();

  await vi.link('Projects').click();
  await vi.row('Site').getByRole('button', { name: 'Site' }).click();
  await vi.tab('Files').click();
  await vi.page.getByRole('treeitem', { name: 'AGENTS.md' }).waitFor();
  for (const key of ['Home', 'Delete', 'F2']) await vi.page.getByRole('tree').press(key);
  await expect(vi.page.getByRole('dialog')).toHaveCount(0);
  for (const tab of [
    'Overview',
    'Files',
    'Assets',
    'Agent',
    'Tools',
    'Access',
    'People',
    'Instructions',
  ]) {
    await vi.tab(tab).click();
    await expect(vi.tab(tab)).toHaveAttribute('aria-current', 'page');
    await offers();
  }
  await expect(vi.field('AGENTS.md')).toHaveValue('Use tabs.');
  await expect(vi.field('AGENTS.md')).not.toBeEditable();
  expect(refused).toEqual([]);
});

test.describe('with no provider', () => {
  test.use({ configured: false });

  test('a member is told to ask an admin, and gets no provider settings', async ({
    install,
    model,
    browser,
  }) => {
    await add(install, 'mo', 'member');
    const mo = await enter(browser, install, 'mo');
    await expect(mo.page.getByText('Ask an admin')).toBeVisible();
    await inspectBoth(mo, 'ask-an-admin');

    await install.api('PUT', '/providers/local', {
      wire: 'chat',
      baseUrl: model.url,
      key: API_KEY,
    });
    await mo.button('Check again').click();
    await mo.ask(model, 'Hello');
    await mo.link('Settings').click();
    await expect(mo.button(/^Default model/)).toBeDisabled();
    await expect(mo.page.getByRole('heading', { level: 2 })).toHaveText(['General']);
  });
});
