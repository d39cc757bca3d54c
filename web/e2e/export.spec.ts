import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from './support/inspect';
import { expect, test } from './support/test';

test('a project’s page says what an export holds and leaves out, and saves it', async ({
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
});
