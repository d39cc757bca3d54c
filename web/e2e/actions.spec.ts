import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from './support/inspect';
import { call, say } from './support/model';
import { expect, test } from './support/test';

test('the Planner is picked in a project, and its button follows the plan and hands it on', async ({
  app,
  page,
  model,
  install,
}) => {
  const { path } = await install.api<{ path: string }>('POST', '/projects', { name: 'Site' });
  const plan = join(path, 'PLAN.md');
  const implement = app.button('Implement the plan with Coder');
  await app.pick('Agent: Assistant', /^Planner/);
  await expect(app.button('Agent: Planner')).toBeVisible();
  await app.pick('Project: No project', /^Site/);
  await expect(page.getByText('change only PLAN.md')).toBeVisible();
  await app.pick('Agent: Planner', /^Blank slate/);
  await app.button('Agent: Blank slate').click();
  await expect(page.getByRole('option', { name: /^Coder/ })).toBeVisible();
  await inspect(page, 'picker');
  await page.getByRole('option', { name: /^Planner/ }).click();
  await expect(app.button('Agent: Planner')).toBeVisible();

  model.play([call('write', { path: 'PLAN.md', content: '- [ ] A page' })], [say('Planned.')]);
  await app.send('A page about bees');
  await app.answered('Planned.');
  await expect(implement).toBeEnabled();
  await expect(page.getByTitle('Open this chat’s agent')).toContainText('Planner');
  await inspect(page, 'offered');
  rmSync(plan);
  await expect(implement).toBeHidden();
  writeFileSync(plan, '- [ ] Two pages');

  model.play([say('Built.')]);
  await implement.press('Enter');
  await app.answered('Built.');
  await expect(app.title).toHaveText('Implement the plan: A page about bees');
  expect(model.sent('system').join()).toContain('You are listed as: Coder');
  expect(model.sent('user').join()).not.toContain('bees');
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.setViewportSize({ width: 390, height: 800 });
  await expect(app.button('Implement the plan')).toBeEnabled();
  await inspect(page, 'coder-phone');
  await page.setViewportSize({ width: 1280, height: 800 });

  await app.box.fill('/new');
  await app.box.press('Enter');
  await expect(app.button('Agent: Coder')).toBeVisible();
});

test('a ready-made agent is added, and its actions and write limit are edited', async ({
  app,
  page,
  model,
}) => {
  await app.link('Agents').click();
  await expect(app.button('Add Coder')).toBeVisible();
  await inspect(page, 'ready-made');
  await app.button('Add Planner').click();
  await app.button('Change the write limit').click();
  await app.field('Paths').fill('PLAN.md\n../docs/');
  await app.button('Save').click();
  await expect(page.getByRole('alert')).toContainText('not a path inside');
  await inspect(page, 'write-limit');
  await app.field('Paths').fill('PLAN.md\n./docs/\n');
  await app.button('Save').click();
  await expect(page.getByText('It can change only PLAN.md, docs/')).toBeVisible();

  await app.tab('Actions').click();
  await app.button('New action').click();
  await app.field('Label').fill('Find the risks');
  await app.field('Prompt').fill('What could go wrong?');
  await app.button('Add action').click();
  await app.menu('Options for Find the risks', 'Move up');
  await expect(page.getByRole('region', { name: 'Actions' })).toContainText(
    /Find the risks.*Implement the plan/,
  );
  await inspect(page, 'actions');
  await app.menu('Options for Implement the plan', 'Edit');
  await expect(app.field('File')).toHaveValue('PLAN.md');
  await inspect(page, 'action');
  await app.field('Label').fill('Build it');
  await app.button('Save').click();
  await app.menu('Options for Build it', 'Remove');
  await expect(app.button('Options for Build it')).toBeHidden();
  await app.button('Undo').click();
  await expect(page.getByText('Starts a new chat with Coder')).toBeVisible();

  await app.button('Talk to it').click();
  model.play([say('Little.')]);
  await app.button('Find the risks').click();
  await app.answered('Little.');
  await expect(app.messages).toContainText('What could go wrong?');
});
