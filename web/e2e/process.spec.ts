import { createHmac } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { Page } from '@playwright/test';
import { centre } from './support/centre';
import { inspect } from './support/inspect';
import { call, say } from './support/model';
import { App, expect, test } from './support/test';

const stepOf = (page: Page, number: number) =>
  page.getByRole('listitem', { name: `Step ${number}` });

const handleOf = (page: Page, number: number) => stepOf(page, number).getByLabel('Move step');

async function expectSteps(page: Page, names: string[]) {
  for (const [index, name] of names.entries()) {
    await expect(stepOf(page, index + 1).getByLabel('Name')).toHaveValue(name);
  }
  await expect(stepOf(page, names.length + 1)).toHaveCount(0);
}

async function place(page: Page, step: number, agent: string) {
  await stepOf(page, step).getByRole('button', { name: 'Place an agent' }).click();
  await page.getByRole('option', { name: agent }).click();
}

async function save(app: App) {
  await app.button('Save').click();
  await expect(app.page.getByText('Saved', { exact: true })).toBeVisible();
}

const upload = async (app: App, open: () => Promise<void>, text: string) => {
  const choosing = app.page.waitForEvent('filechooser');
  await open();
  const file = { name: 'mine.yaml', mimeType: 'text/yaml', buffer: Buffer.from(text) };
  await (await choosing).setFiles(file);
};

test('a workflow is built, started by a webhook, and taken to another project', async ({
  app,
  page,
  model,
  install,
}) => {
  for (const name of ['Blog', 'Shop']) await install.project({ name });
  await page.goto(`${install.url}/projects/blog/process`);
  await expect(app.field('Templates').getByRole('button')).toHaveCount(4);
  await inspect(page, 'no-process');

  await app.button('Start from scratch').click();
  await stepOf(page, 1).getByLabel('Name').fill('Write');
  await place(page, 1, 'Assistant');
  await app.button('Add a review').click();
  await app.button('Add a step').click();
  await page.keyboard.type('Research');
  await app.button('Save').click();
  await expect(page.getByRole('alert')).toContainText('Step 3, "Research": It has no agent');
  await place(page, 3, 'New agent');
  await page.getByRole('dialog').getByLabel('Name').fill('Scout');
  await app.field('Goal').fill('Find three sources for each claim.');
  await app.button('Create and place').click();
  await expect(page.getByRole('dialog')).toHaveCount(0);
  await place(page, 3, 'Assistant');
  await app.toggle('In parallel').click();

  await handleOf(page, 3).press('ArrowUp');
  await page.keyboard.press('ArrowUp');
  await page.keyboard.press('ArrowDown');
  await expectSteps(page, ['Write', 'Research', 'Review']);
  await handleOf(page, 2).hover();
  await page.mouse.down();
  const top = await centre(handleOf(page, 1));
  await page.mouse.move(top.x, top.y, { steps: 5 });
  await expect(page.getByText('Over step 1.')).toBeAttached();
  await page.mouse.up();
  await expectSteps(page, ['Research', 'Write', 'Review']);
  await page.reload();
  await stepOf(page, 2).getByLabel('Step actions').click();
  await page.getByRole('menuitem', { name: 'Remove' }).click();
  await app.button('Undo').click();
  await expectSteps(page, ['Research', 'Write', 'Review']);
  await inspect(page, 'workflow');

  await app.button('Add a schedule').click();
  await app.field('Request').fill('Write the weekly post.');
  await inspect(page, 'start');
  await app.button('Done').click();
  await install.api('PUT', '/projects/blog/process', { type: 'cycle', steps: [] });
  await app.button('Save').click();
  await app.button('Save anyway').click();
  await expect(app.row('Write the weekly post.')).toContainText('Next:');

  await app.button('Set up').click();
  await app.field('Request').fill('Write about this release.');
  await app.button('Save the webhook').click();
  const secret = await app.field('The secret').inputValue();
  const address = await page.getByRole('dialog').locator('code').innerText();
  await inspect(page, 'secret');
  await app.button('Done').click();
  const body = '{"tag": "v2.0"}';
  async function deliver(key: string) {
    const signature = `sha256=${createHmac('sha256', key).update(body).digest('hex')}`;
    const headers = { 'X-Hub-Signature-256': signature };
    return (await fetch(address, { method: 'POST', body, headers })).ok;
  }
  await app.menu('Webhook actions', 'Edit the request');
  await app.field('Request').fill('Write about this tag.');
  await app.button('Save the webhook').click();
  await expect(app.row('Webhook')).toContainText('Write about this tag.');
  await app.menu('Webhook actions', 'Replace the secret');
  await app.button('Replace').click();
  const replaced = await app.field('The secret').inputValue();
  await app.button('Done').click();
  expect([await deliver(secret), await deliver(replaced)]).toEqual([false, true]);
  await expect(app.row('Webhook')).toContainText('Last started a task');
  await expect.poll(() => model.requests.length).toBe(3);
  expect(model.everything).toContain('v2.0');
  await app.row('Webhook').scrollIntoViewIfNeeded();
  await inspect(page, 'starts');
  await app.menu('Webhook actions', 'Remove');
  await page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click();
  await expect(app.button('Set up')).toBeVisible();
  expect(await deliver(replaced)).toBe(false);

  const downloading = page.waitForEvent('download');
  await app.menu('Process actions', 'Export');
  const file = await readFile(await (await downloading).path(), 'utf8');
  await page.goto(`${install.url}/projects/shop/process`);
  await upload(app, () => app.button('Import a file').click(), file.replace('parallel', 'paralel'));
  await expect(page.getByRole('alert')).toContainText('paralel');
  await inspect(page, 'bad-file');
  await app.button('OK').click();
  await upload(app, () => app.button('Import a file').click(), file);
  await expectSteps(page, ['Research', 'Write', 'Review']);
  await expect(app.toggle('In parallel')).toBeChecked();
  await expect(app.toggle('On')).not.toBeChecked();
  await page.getByRole('link', { name: 'Scout' }).click();
  await expect(page.getByRole('region', { name: 'Projects' })).toContainText(
    'BlogPlacedShopPlaced',
  );
});

test.describe('on a phone, in the dark', () => {
  test.use({
    viewport: { width: 375, height: 740 },
    hasTouch: true,
    isMobile: true,
    colorScheme: 'dark',
  });

  test('a cycle comes from a template, sweeps, and has its question decided', async ({
    app,
    page,
    context,
    model,
    install,
  }) => {
    await install.project({ name: 'Shop' });
    await page.goto(`${install.url}/projects/shop/process`);
    await app.button(/^Repository upkeep/).tap();
    await expect(page.getByRole('note')).toContainText('New agents: Test keeper');
    await app.button('Got it').tap();
    const screen = await context.newCDPSession(page);
    const touch = (
      type: 'touchStart' | 'touchMove' | 'touchEnd',
      ...touchPoints: { x: number; y: number }[]
    ) => screen.send('Input.dispatchTouchEvent', { type, touchPoints });
    const to = await centre(stepOf(page, 1));
    await touch('touchStart', await centre(handleOf(page, 2)));
    await expect(page.getByText(/Over step/)).toBeAttached();
    await touch('touchMove', to);
    await expect(page.getByText('Over step 1.')).toBeAttached();
    await touch('touchEnd');
    await expectSteps(page, ['Dependencies', 'Tests', 'Documentation', 'Decide']);
    await stepOf(page, 1).getByTitle('Change the schedule').tap();
    await app.field('At').fill('05:30');
    await inspect(page, 'schedule');
    await app.button('Done').tap();
    await stepOf(page, 1).getByRole('switch').tap();
    await save(app);
    await inspect(page, 'cycle-editor');

    await page.goto(`${install.url}/projects/shop/tasks`);
    const row = app.row('Dependencies: Dependency keeper');
    const sweep = () => row.getByRole('button', { name: 'Sweep now' }).tap();
    await expect(row).toContainText(/05:30.*Next:/);
    const details = 'It is **unsupported** since April. Two customers still use it.';
    model.play(
      [call('raise_decision', { question: 'Drop Node 18?', details })],
      [call('raise_decision', { question: 'Move to Vite 9?' })],
      [say('I asked two things.')],
    );
    await sweep();
    await expect(row).toContainText('Last: Done');
    const question = (name: string) => page.getByRole('article', { name });
    await expect(question('Drop Node 18?')).toContainText('unsupported');
    await inspect(page, 'cycle');
    await question('Move to Vite 9?').getByRole('button', { name: 'Approve' }).tap();
    await expect(app.field('Decided')).toContainText('Approved by');

    await page.goto(`${install.url}/inbox`);
    await question('Drop Node 18?').getByLabel('Comment').fill('Not before May.');
    await inspect(page, 'inbox');
    await app.button('Reject').tap();
    await expect(question('Drop Node 18?')).toHaveCount(0);

    await page.goto(`${install.url}/projects/shop/tasks`);
    model.play([say('NOTHING_TO_REPORT')]);
    await sweep();
    await expect(row).toContainText('Nothing to report');
    expect(model.everything).toContain('Rejected. Not before May.');
    await row.getByRole('switch').tap();
    await expect(row).toContainText('Off');
    await expect(app.field('History').getByRole('listitem')).toHaveCount(2);
    await inspect(page, 'history');
  });
});

test('a team names reviewers, sees a deleted agent, and a viewer only looks', async ({
  app,
  page,
  browser,
  install,
}) => {
  const studio = '?workspace=team.studio';
  await install.api('POST', '/workspaces', { name: 'Studio', shared: true });
  for (const [name, role] of Object.entries({ ann: 'member', vic: 'viewer' })) {
    const { id } = await install.api('POST', '/users', { email: `${name}@example.com`, role });
    await install.api('PUT', `/workspaces/team.studio/members/${id}`);
  }
  const project = await install.api('POST', `/projects${studio}`, { name: 'Shop' });
  const address = `${install.url}/projects/shop/process${studio}`;
  await page.goto(address);
  await app.button(/^Weekly report/).click();
  await app.button('Choose reviewers').click();
  await page.getByRole('radio', { name: 'Named people' }).check();
  await app.toggle('ann@example.com').click();
  await app.toggle('Owner').click();
  await expect(app.toggle('vic@example.com')).toHaveCount(0);
  await inspect(page, 'reviewers');
  await app.button('Done').click();
  await save(app);
  expect(await install.api('GET', `/projects/${project.id}/process`)).toMatchObject({
    steps: [{}, {}, { review: { reviewers: ['ann@example.com'] } }],
  });

  await install.api('DELETE', `/agents/chronicler${studio}`);
  await expect(app.row('Missing agent')).toContainText('Chronicler was deleted');
  await inspect(page, 'missing-agent');
  await app.row('Missing agent').getByLabel('Take off this step').click();
  await place(page, 1, 'Report writer');
  await save(app);
  await app.tab('Agent').click();
  await expect(page.getByRole('region', { name: /^Company memory/ })).toHaveText([/Report writer/]);

  const user = 'vic@example.com';
  const { token } = await install.api<{ token: string }>('POST', '/tokens', { user });
  const viewer = new App(await browser.newPage());
  await viewer.page.addInitScript(
    (it) => localStorage.setItem('workstead.token', it),
    `"${token}"`,
  );
  await viewer.page.goto(address);
  await expect(stepOf(viewer.page, 3)).toContainText('ann@example.com');
  await expect(viewer.row('Report on the last seven days of this project.')).toContainText(
    'Friday',
  );
  await expect(viewer.field('Steps').getByRole('button')).toHaveCount(0);
  await expect(viewer.button('Save')).toHaveCount(0);
  await inspect(viewer.page, 'viewer');
});
