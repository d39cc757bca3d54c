import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { inspect } from './support/inspect';
import type { Install } from './support/install';
import { call, say } from './support/model';
import { expect, test } from './support/test';

async function addColleague(install: Install, page: Page) {
  await install.api('POST', '/users', { email: 'bo@example.com', role: 'member' });
  await page.reload();
}

async function onDarkPhone(page: Page) {
  await page.setViewportSize({ width: 390, height: 800 });
  await page.emulateMedia({ colorScheme: 'dark' });
}

test('an agent lives on the drive, and is offered no terminal', async ({
  app,
  page,
  model,
  install,
}) => {
  await addColleague(install, page);
  await app.link('Agents').click();
  await app.button('New agent').click();
  await app.field('Name').fill('Pi');
  await page.getByRole('radio', { name: 'The drive' }).check();
  await inspect(page, 'new-agent');
  await app.button('Create agent').click();
  await app.button('Set up').click();
  await app.tab('Home files').click();
  await expect(page.getByRole('link', { name: /^IDENTITY\.md/ })).not.toContainText('None');
  await expect(page.getByText('PrimaryUser.md')).toHaveCount(0);
  await inspect(page, 'home-files');

  await app.button('Talk to it').click();
  model.play([call('write', { path: '/plan.md', content: 'Spend 5' })], [say('Filed.')]);
  await app.send('Make a plan');
  await app.answered('Filed.');
  expect(model.sent('system').join()).toContain('source="/IDENTITY.md"');
  await app.button('Files').click();
  await expect(page.getByRole('region', { name: 'Files' }).getByText('plan.md')).toBeVisible();
  await expect(app.button(/^(Terminal|Preview)$/)).toHaveCount(0);
  await page.goto(`${install.url}/chats/${app.chatId}?panel=terminal`);
  await expect(page.getByText('This chat has no folder')).toBeVisible();

  await page.goto(`${install.url}/agents/assistant`);
  await onDarkPhone(page);
  await app.button('Edit').click();
  await page.getByRole('radio', { name: 'The drive' }).check();
  await app.button('Save').click();
  await expect(
    page.getByText('Another agent of this organization lives on the drive'),
  ).toBeVisible();
  await inspect(page, 'drive-taken');
});

test('a person alone can take an agent’s home away, and hears of no drive', async ({
  app,
  page,
  model,
  install,
}) => {
  await page.goto(`${install.url}/agents/assistant`);
  await app.button('Edit').click();
  await expect(page.getByRole('radio')).toHaveCount(2);
  await page.getByRole('radio', { name: 'None' }).check();
  await app.button('Save').click();
  await expect(app.tab('Home files')).toHaveCount(0);
  await inspect(page, 'no-home');
  await app.button('Talk to it').click();
  await app.ask(model, 'Hello');
  expect(model.tools).not.toContain('read');
  await expect(app.button(/^(Files|Terminal|Preview)$/)).toHaveCount(0);
});

test('a project’s switch gives its chats the drive', async ({ app, page, install, model }) => {
  await install.project({ name: 'Site' });
  await addColleague(install, page);
  await page.goto(`${install.url}/projects/site/access`);
  await expect(app.toggle('Reach the drive')).not.toBeChecked();
  await app.toggle('Reach the drive').click();
  await expect
    .poll(() => install.api('GET', '/projects/site'))
    .toMatchObject({ rights: { drive: true } });
  await inspect(page, 'drive-switch');

  await app.button('New chat here').click();
  model.play([say('See [the rules](drive:/system/README.md), not [this](/system/README.md).')]);
  await app.send('Where are the rules?');
  await app.answered('See the rules');
  await app.answers.getByRole('link').click();
  await expect(page.getByRole('heading', { name: 'This drive' })).toBeVisible();
});

test('with projects off no screen has them, and their chats can be read and moved', async ({
  app,
  page,
  model,
  install,
}) => {
  const project = await install.project({ name: 'Site' });
  const old = await install.api('POST', '/chats', { projectId: project.id });
  await page.goto(`${install.url}/chats/${old.id}`);
  await app.ask(model, 'Before');
  await page.goto('about:blank');
  await install.kill();
  writeFileSync(join(install.root, 'data', 'workstead.toml'), 'disable = ["projects"]');
  await install.start();

  const asked: string[] = [];
  page.on('request', (request) => asked.push(request.url()));
  for (const path of [
    '/',
    '/board',
    '/search',
    '/inbox',
    '/agents',
    '/agents/assistant',
    '/agents/assistant/skills',
    '/connectors',
    '/skills',
    '/skills/slide-deck',
    '/settings/import',
    '/usage',
    '/projects/site',
    '/settings',
    '/settings/memory',
    '/settings/tools',
    '/settings/trash',
  ]) {
    await page.goto(install.url + path);
    await expect(app.link('Board')).toBeVisible();
    await inspect(page, `off${path.replaceAll('/', '-')}`);
    await expect.soft(page.getByText(/project/i), path).toHaveCount(0);
  }
  await app
    .button(/^Search\b/)
    .first()
    .click();
  await expect(page.getByRole('option', { name: 'Board' })).toBeVisible();
  await expect(page.getByRole('option', { name: /Projects|Site/ })).toHaveCount(0);
  await expect(page.getByRole('combobox')).not.toHaveAccessibleName(/project/i);

  await page.goto(`${install.url}/chats/${old.id}`);
  await expect(page.getByText('projects are switched off')).toBeVisible();
  await expect(app.box).toHaveCount(0);
  await app.button('Move to…').click();
  await page.getByRole('option', { name: 'Home' }).click();
  await app.ask(model, 'After');
  expect(asked.filter((url) => /\/api\/v1\/(active-)?project/.test(url))).toEqual([]);
});

test('a report reaches the feedback inbox, where it is triaged', async ({
  app,
  page,
  model,
  install,
}) => {
  const text = 'The <b>read</b> tool cannot open .pages files.\nA converter would help.';
  model.play([call('report', { text })], [say('Reported.')]);
  await app.send('Tell the admins');
  await app.answered('Reported.');
  const chat = app.chatId;

  await app.link('Settings').click();
  await page.getByRole('link', { name: 'feedback' }).click();
  const report = page.getByRole('region', { name: 'Reports' }).getByRole('article');
  await expect(report).toContainText(text);
  await inspect(page, 'feedback');
  await report.getByRole('button', { name: 'Resolve' }).press('Enter');
  await expect(page.getByText('No new reports')).toBeVisible();
  await inspect(page, 'feedback-empty');

  await onDarkPhone(page);
  await page.getByRole('radio', { name: 'Resolved' }).check();
  await report.getByRole('button', { name: 'Reopen' }).click();
  await page.getByRole('radio', { name: 'New' }).check();
  await expect(report.getByRole('button', { name: 'Dismiss' })).toBeVisible();
  await inspect(page, 'feedback-phone');
  await report.getByRole('link', { name: 'Open the run' }).click();
  await app.answered('Reported.');
  expect(app.chatId).toBe(chat);

  await page.route('**/api/v1/orgs/*/feedback*', (route) => route.abort());
  await page.goto(`${install.url}/organization/feedback`);
  await expect(app.button('Try again')).toBeVisible();
});

test('with another admin, a report waits for a yes and the drive’s agent leaves a private project', async ({
  app,
  page,
  model,
  install,
}) => {
  await install.api('POST', '/agents', { name: 'Pi', home: 'drive' });
  await install.api('POST', '/projects', { name: 'Site', agent: 'pi' });
  await install.api('POST', '/users', { email: 'ada@example.com', role: 'admin' });
  model.play(
    [call('report', { text: 'The read tool cannot open .pages files.' })],
    [say('Reported.')],
  );
  await app.send('Tell the admins');
  await expect(page.getByText('admins will read this text')).toBeVisible();
  await inspect(page, 'report-approval');
  await page.getByRole('button', { name: /^Allow/ }).click();
  await app.answered('Reported.');

  await page.goto(`${install.url}/projects/site/agent`);
  await expect(page.getByText('Pi lives on the drive')).toBeVisible();
  await inspect(page, 'withheld');
});
