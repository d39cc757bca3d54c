import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { choose } from './support/files';
import { inspect } from './support/inspect';
import { expect, test } from './support/test';

test('a project’s page says what an export holds and leaves out, and its archive imports', async ({
  app,
  page,
  install,
  model,
}) => {
  await install.api('POST', '/agents', { name: 'Ada' });
  const { path } = await install.project({ name: 'Shop', instructions: 'Be brief.', agent: 'ada' });
  mkdirSync(join(path, 'node_modules'));
  for (const file of ['.env', 'index.html', 'node_modules/a.js']) {
    writeFileSync(join(path, file), 'text');
  }
  await app.button('New chat in Shop').click();
  await app.button('Project: Shop').waitFor();
  await app.ask(model, 'Hello');

  await page.goto(new URL('/projects/shop', page.url()).href);
  await app.menu('Project actions', 'Export');
  const dialog = page.getByRole('dialog');
  await expect(dialog.getByRole('definition')).toHaveText(['2 files', '1', 'Ada']);
  await dialog.getByText('Left out').click();
  await expect(dialog.getByRole('listitem')).toHaveText([
    '.env Named like a secret',
    'node_modules Ignored',
  ]);
  await inspect(page, 'export');
  await app.toggle('Ignored files').click();
  await expect(dialog.getByRole('definition').first()).toHaveText('3 files');
  await dialog.getByText('Never exported').click();
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.setViewportSize({ width: 390, height: 844 });
  await inspect(page, 'export-phone');

  const saving = page.waitForEvent('download');
  await app.button('Download archive').click();
  const saved = await saving;
  expect(saved.suggestedFilename()).toBe('shop.workstead.tar.gz');
  const names = execFileSync('tar', ['tzf', await saved.path()], { encoding: 'utf8' }).split('\n');
  expect(names).toEqual(
    expect.arrayContaining(['shop/folder/node_modules/a.js', 'shop/chats/1/log.jsonl']),
  );
  expect(names).not.toContain('shop/folder/.env');
  await expect(dialog).toBeHidden();

  await page.setViewportSize({ width: 1280, height: 800 });
  await page.goto(new URL('/projects', page.url()).href);
  await page.getByRole('link', { name: 'Import them' }).click();
  await choose(app, 'Choose files', await saved.path());
  await expect(page.getByRole('region', { name: 'Will be added' })).toContainText('Shop 2');
  await inspect(page, 'archive-preview');
  await app.button('Import').click();
  const added = page.getByRole('region', { name: 'Added', exact: true });
  await added.getByRole('link', { name: 'Shop 2' }).click();
  await expect(app.title).toContainText('Shop 2');
  const { text } = await install.api<{ text: string }>('GET', '/projects/shop-2/instructions');
  expect(text).toContain('Be brief.');
});

test('a history that holds a secret stays behind until it is switched on', async ({
  app,
  page,
  install,
}) => {
  const { path } = await install.project({ name: 'Shop' });
  execFileSync('sh', ['-ec', 'git init -q; echo A=1 > .env; git add .env'], { cwd: path });
  await page.goto(new URL('/projects/shop', page.url()).href);
  await app.menu('Project actions', 'Export');
  const warning = page.getByRole('dialog').getByRole('note');
  await expect(warning).toHaveText('Git’s history holds .env, so the history is left out.');
  await expect(app.toggle('Git history')).not.toBeChecked();
  await inspect(page, 'export-committed');
  await app.toggle('Git history').click();
  await expect(warning).toContainText('whoever gets the archive can read');
});
