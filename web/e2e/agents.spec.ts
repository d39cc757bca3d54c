import { call, say } from './support/model';
import { expect, test } from './support/test';

test('an agent is made, set up, met, and edited through its files', async ({
  app,
  page,
  model,
}) => {
  await app.link('Agents').click();
  await app.button('New agent').click();
  await app.field('Name').fill('Scout');
  await app.field('Avatar').fill('🦉');
  await app.field('Goal').fill('Find good sources.');
  await app.field('Guardrails').fill('Never invent a quotation.');
  await app.pick(/^Model/, 'large');
  await page.getByText('As in Settings').click();
  await app.toggle('bash').click();
  await app.button('Create agent').click();
  await expect(page).toHaveURL(/\/agents\/scout$/);

  await app.button('Set up').click();
  model.play([call('delete', { path: 'BOOTSTRAP.md' })], [say('Pleased to meet you.')]);
  await app.button('Start the first conversation').click();
  await app.answered('Pleased to meet you.');
  expect(model.requests[0]?.model).toBe('large');
  expect(model.sent('system').join()).toContain('Find good sources.');
  expect(model.sent('system').join()).toContain('Never invent a quotation.');
  expect(model.sent('system').join()).toContain('BOOTSTRAP.md');
  expect(model.tools).toContain('read');
  expect(model.tools).not.toContain('bash');
  await expect(app.folder('Scout').getByRole('listitem')).toHaveCount(1);

  await page.getByRole('main').getByRole('link', { name: 'Scout' }).click();
  await app.tab('Home files').click();
  await expect(page.getByRole('link', { name: /^BOOTSTRAP/ })).toContainText('None');
  await page.getByRole('link', { name: /^SOUL/ }).click();
  await app.save('Text of SOUL.md', 'You speak in haiku.');
  await app.tab('Tools').click();
  await app.toggle('bash').click();
  await expect(page.getByText('Off for the agent')).toBeHidden();
  await app.folder('Scout').getByRole('link').click();
  await app.ask(model, 'Again');
  expect(model.everything).toContain('You speak in haiku.');
  expect(model.tools).toContain('bash');
});

test('an agent is duplicated, picked for new chats, deleted and restored', async ({
  app,
  page,
  install,
  model,
}) => {
  await install.api('POST', '/agents', { name: 'Scout', goal: 'Find good sources.' });
  await app.link('Agents').click();
  await app.menu('Actions for Scout', 'Duplicate');
  await app.button('Edit').click();
  await app.field('Name').fill('Clerk');
  await app.field('Goal').fill('File everything.');
  await app.button('Save').click();
  await expect(app.title).toHaveText('Clerk');
  await app.menu('Agent actions', 'Use for new chats');
  await expect(page.getByText('For new chats', { exact: true })).toBeVisible();

  await app.button('New').click();
  await expect(app.button('Agent: Clerk')).toBeVisible();
  await app.ask(model, 'Sort this');
  expect(model.everything).toContain('File everything.');
  expect(model.everything).not.toContain('Find good sources.');

  await app.link('Agents').click();
  await app.menu('Actions for Clerk', 'Delete');
  await app.button('Delete agent').click();
  await expect(app.folder('Unbound')).toContainText('Sort this');
  await app.link('Settings').click();
  await app.tab('Trash').click();
  await expect(page.getByText(/^Agent, deleted/)).toBeVisible();
  await app.button('Restore Clerk').click();
  await expect(app.folder('Clerk')).toContainText('Sort this');
  await expect(app.folder('Unbound')).toBeHidden();
});

test('a project is a blank slate until an agent is linked and the chat reloaded', async ({
  app,
  page,
  install,
  model,
}) => {
  await install.api('POST', '/agents', { name: 'Scout' });
  await install.api('PUT', '/agents/scout/documents/SOUL.md', { text: 'You speak in haiku.' });
  await install.api('POST', '/projects', { name: 'Work' });
  await app.pick('Project: No project', /^Work/);
  await expect(app.button('Agent: Blank slate')).toBeVisible();
  await app.ask(model, 'First');
  expect(model.everything).not.toContain('haiku');

  await app.link('Projects').click();
  await app.row('Work').getByRole('button', { name: 'Agent' }).click();
  await page.getByRole('radio', { name: 'Scout' }).check();
  await expect(app.folder('Work')).toContainText('with Scout');
  await page.getByRole('link', { name: 'Open Scout' }).click();
  await expect(page.getByRole('region', { name: 'Projects' })).toContainText('Work');
  await app.link('Projects').click();
  await expect(app.row('Work')).toContainText('with Scout');

  await app.row('Work').getByRole('button', { name: 'Work' }).click();
  await expect(app.title).toHaveText('First');
  await app.button('Reload').click();
  await expect(app.button('Reload')).toBeHidden();
  await app.ask(model, 'Second');
  expect(model.sent('system').join()).toContain('You speak in haiku.');
  await expect(page.getByText('The context was reloaded.')).toHaveCount(1);
});
