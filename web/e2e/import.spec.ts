import { join } from 'node:path';
import { choose, layOut } from './support/files';
import { inspect } from './support/inspect';
import { say } from './support/model';
import { expect, test } from './support/test';

const node = (id: string, parent: string | null, role: string, text: string) => ({
  id,
  parent,
  message: { author: { role }, create_time: 1_700_000_000, content: { parts: [text] } },
});

test('a ChatGPT export is previewed, imported once, and a chat of it goes on', async ({
  app,
  page,
  model,
  install,
}) => {
  const chat = {
    id: 'c1',
    title: 'Sourdough <b>starter</b>',
    current_node: 'b',
    mapping: {
      a: node('a', null, 'user', 'How often do I feed it?'),
      b: node('b', 'a', 'assistant', 'Once a day.'),
    },
  };
  const folder = layOut(join(install.root, 'export'), {
    'conversations.json': JSON.stringify([chat, { id: 'c2', title: 'Blank', mapping: {} }]),
    'notes.txt': 'Not an export',
  });
  await app.link('Settings').click();
  await app.tab('Import').click();
  await expect(app.button('Choose a folder')).toBeVisible();
  await inspect(page, 'start');
  await choose(app, 'Choose files', join(folder, 'notes.txt'));
  await expect(page.getByRole('alert')).toContainText('no JSON list');

  await choose(app, 'Choose files', join(folder, 'conversations.json'));
  await expect(page.getByRole('region', { name: 'Will be added' })).toContainText(chat.title);
  await expect(page.getByText('Nothing was said in it.')).toBeVisible();
  await expect(app.sidebar.getByText(chat.title)).toHaveCount(0);
  await app.button('Import').click();
  await expect(app.sidebar.getByText(chat.title)).toBeVisible();
  await inspect(page, 'imported');

  await app.button('Import something else').click();
  await choose(app, 'Choose a folder', folder);
  await expect(page.getByText('There is nothing new in it.')).toBeVisible();
  await expect(app.button('Import')).toHaveCount(0);
  await expect(page.getByRole('button', { name: /^Agent: / })).toBeVisible();
  await page.getByRole('region', { name: 'Already here' }).getByText('1 chat').click();
  await page.getByRole('main').getByRole('link', { name: chat.title }).click();
  await app.answered('Once a day.');
  await inspect(page, 'chat');
  model.play([say('Twice.')]);
  await app.send('And in summer?');
  await app.answered('Twice.');
  expect(model.sent('assistant').join()).toContain('Once a day.');
});

test('an OpenClaw folder goes to a new agent, without its keys', async ({ app, page, install }) => {
  const folder = layOut(join(install.root, 'openclaw'), {
    'openclaw.json': '{"token": "secret"}',
    'workspace/SOUL.md': 'Be brief.',
    'workspace/USER.md': 'Likes tea.',
    'workspace/HEARTBEAT.md': '- Look at the garden',
    'workspace/projects/garden/plan.md': 'Beans',
    'workspace/projects/garden/.git/HEAD': '',
    'workspace/projects/garden/.env': 'KEY=1',
    'workspace/projects/garden/node_modules/left-pad/index.js': '',
  });
  await app.link('Settings').click();
  await app.tab('Import').click();
  await choose(app, 'Choose a folder', folder);
  await app.pick(/^Agent: /, 'New agent: OpenClaw');
  await expect(page.getByText('OpenClaw: PrimaryUser.md')).toBeVisible();
  const skipped = page.getByRole('region', { name: 'Will be skipped' });
  await expect(skipped).toContainText('garden/.env');
  await expect(skipped).toContainText('Installed packages');
  await expect(skipped).toContainText('garden/.git');
  await inspect(page, 'preview');
  await page.setViewportSize({ width: 375, height: 720 });
  await page.emulateMedia({ colorScheme: 'dark' });
  await inspect(page, 'phone');

  await app.button('Import').click();
  const added = page.getByRole('region', { name: 'Added', exact: true });
  await added.getByRole('link', { name: 'garden', exact: true }).click();
  await expect(app.title).toContainText('garden');
  const home = await install.api<{ text: string }>(
    'GET',
    '/agents/openclaw/documents/PrimaryUser.md',
  );
  expect(home.text).toBe('Likes tea.');
});
