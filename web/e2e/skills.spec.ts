import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { choose, layOut } from './support/files';
import { inspect } from './support/inspect';
import { call, say } from './support/model';
import { expect, test } from './support/test';

const manifest = (name: string, steps: string) =>
  `---\nname: ${name}\ndescription: Use when someone asks for the ${name}.\n---\n${steps}\n`;

const skillLink = (page: Page, name: string) => page.getByRole('link', { name, exact: true });

test('a skill is added from a folder, invoked, edited, compared and pinned', async ({
  app,
  page,
  model,
  install,
}) => {
  const chat = page.url();
  const folder = layOut(join(install.root, 'skills'), {
    'weekly-report/SKILL.md': manifest('weekly-report', 'Count first.'),
    [`weekly-report/references/${'é'.repeat(70)}.md`]: 'A long name',
    'weekly-report/scripts/count.sh': '#!/bin/sh\necho Counted 7',
    'invoice/SKILL.md': manifest('invoice', 'Bill.'),
    'broken/SKILL.md': '# No front matter',
  });
  await app.link('Skills').click();
  await expect(page.getByText('No skills yet')).toBeVisible();
  await app.button('Add skills').click();
  await expect(app.field('Git URL')).toBeVisible();
  await inspect(page, 'add');
  await choose(app, 'Choose a folder', folder);
  await page.getByRole('checkbox', { name: /^weekly-report/ }).check();
  await expect(page.getByText(/broken\/SKILL.md, line 1/)).toBeVisible();
  await inspect(page, 'choose');
  await app.button('Add 1 skill').click();
  await expect(app.toggle('weekly-report for every project')).toBeChecked();
  await expect(skillLink(page, 'invoice')).toHaveCount(0);
  await app.menu('Attach: slide-deck', 'Attach to');
  await expect(app.button('1 agent: slide-deck')).toBeVisible();
  await inspect(page, 'skills');

  await page.goto(chat);
  await app.box.fill('/wee');
  await expect(page.getByRole('option', { name: /weekly-report/ })).toBeVisible();
  await inspect(page, 'completion');
  await app.box.press('Enter');
  await expect(app.box).toHaveValue('/weekly-report ');
  model.play(
    [call('bash', { command: '$SKILLS/weekly-report/scripts/count.sh' })],
    [say('Seven.')],
  );
  await app.send('/weekly-report for May');
  await app.answered('Seven.');
  expect(model.sent('user').join()).toContain('Count first.');
  expect(model.sent('tool').join()).toContain('Counted 7');
  await expect(app.messages.getByText(/weekly-report v1/)).toBeVisible();

  await app.link('Skills').click();
  await skillLink(page, 'weekly-report').click();
  await app.tab('Files').click();
  await expect(page.getByRole('link', { name: /é{70}\.md/ })).toBeVisible();
  await page.getByRole('link', { name: /^SKILL.md/ }).click();
  await expect(app.field('Text of SKILL.md')).toHaveValue(/Count first/);
  await app.save('Text of SKILL.md', manifest('weekly-report', 'Count twice.'));
  await expect(page.getByText('Saving makes version 3.')).toBeVisible();
  await inspect(page, 'edit');
  await app.tab('Versions').click();
  await expect(page.getByRole('region', { name: 'Changes' })).toContainText('Count twice.');
  await inspect(page, 'versions');

  const saving = page.waitForEvent('download');
  await app.button('Download version 1').click();
  const zip = join(install.root, 'old.zip');
  await (await saving).saveAs(zip);
  await app.menu('Skill actions', 'Upload a new version');
  await choose(app, 'Choose a file', zip);
  await expect(app.field('To')).toHaveValue('3');
  await app.field('From').selectOption('1');
  await expect(page.getByText('These versions hold the same.')).toBeVisible();

  await app.tab('Overview').click();
  await app.toggle('Assistant').click();
  await app.field('Version for Assistant').selectOption('2');
  await expect(app.field('Version for Assistant')).toHaveValue('2');
  await inspect(page, 'overview');
  await page.goto(chat);
  await app.answered('Seven.');
  await app.ask(model, '/weekly-report again');
  expect(model.sent('user').at(-1)).toContain('Count twice.');
});

test.describe('on a phone, in the dark', () => {
  test.use({ viewport: { width: 390, height: 800 }, colorScheme: 'dark' });

  test('a skill is written, attached and deleted, and a broken one is named', async ({
    app,
    page,
    install,
  }) => {
    await page.goto(`${install.url}/skills`);
    await app.button('Write one').click();
    await app.field('Name').fill('triage');
    await app.field('Description').fill('Use when: a bug comes in.');
    await app.button('Create skill').click();
    await expect(app.field('Text of SKILL.md')).toHaveValue(/a bug comes in/);

    await page.goto(`${install.url}/agents/assistant/skills`);
    await app.toggle('triage').click();
    await expect(app.field('Version for triage')).toHaveValue('0');
    await inspect(page, 'agent');
    await skillLink(page, 'triage').click();
    await app.menu('Skill actions', 'Delete');
    await expect(page.getByText('No skills yet')).toBeVisible();
    await app.button('Undo').click();
    await expect(app.button('1 agent: triage')).toBeVisible();
    await inspect(page, 'skills');

    const project = await install.project({ name: 'Site' });
    layOut(project.path, { '.agents/skills/bad/SKILL.md': '---\nname: bad\ndescription:\n---\n' });
    const chat = await install.api('POST', '/chats', { projectId: project.id });
    await page.goto(`${install.url}/chats/${chat.id}`);
    await expect(page.getByText(/\.agents\/skills\/bad\/SKILL.md, line 3/)).toBeVisible();
    await inspect(page, 'broken');
  });
});
