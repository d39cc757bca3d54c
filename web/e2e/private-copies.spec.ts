import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from './support/inspect';
import { call, say } from './support/model';
import { expect, test } from './support/test';

test('the panels of a chat on a private copy show the copy, until it is gone', async ({
  app: { page },
  install,
  model,
}) => {
  const project = await install.project({ name: 'Site' });
  const chat = await install.api('POST', '/chats', { projectId: project.id, privateCopy: true });
  const draft = call('write', { path: 'draft.txt', content: 'Only in the copy\n' });
  model.play([draft], [say('Drafted.')]);
  await install.api('POST', `/chats/${chat.id}/messages`, { text: 'Draft it' });
  const open = (panel: string) => page.goto(`${install.url}/chats/${chat.id}?panel=${panel}`);

  await open('files');
  await expect(page.getByText('Drafted.').first()).toBeVisible();
  const files = page.getByRole('region', { name: 'Files' });
  await expect(files.getByText('Private copy')).toBeVisible();
  await files.getByRole('treeitem', { name: 'draft.txt' }).click();
  await expect(files).toContainText('Only in the copy');
  await inspect(page, 'private-copy-files');

  await open('terminal');
  const screen = page.locator('.xterm-rows');
  await expect(screen).toContainText(/[$#]/);
  await page.getByRole('textbox', { name: 'Terminal input' }).focus();
  await page.keyboard.type('cat draft.txt\n');
  await expect(screen).toContainText('Only in the copy');
  expect(existsSync(join(project.path, 'draft.txt'))).toBe(false);

  await open('changes');
  const changes = page.getByRole('region', { name: 'Changes' });
  await expect(changes.getByRole('button', { name: 'Undo this run' })).toBeVisible();
  const { proposal } = await install.api<{ proposal: { id: string } }>(
    'GET',
    `/chats/${chat.id}/proposal?wait=60`,
  );
  await install.api('POST', `/proposals/${proposal.id}/reject`, {});
  await page.reload();
  await expect(changes).toContainText('a private copy, which is gone');
  await expect(changes).not.toContainText('Clash');
  await inspect(page, 'private-copy-gone');
});
