import { inspect } from './support/inspect';
import { say } from './support/model';
import { expect, test } from './support/test';

test('a run waits for its project’s budget until that is raised', async ({
  app,
  page,
  install,
  model,
}) => {
  const project = await install.project({ name: 'Site' });
  await page.goto(`${install.url}/projects/site/budget`);
  await expect(page.getByText('Nothing was used in this time')).toBeVisible();
  await app.button('Set the budget of Site').click();
  await app.field('Tokens').fill('500');
  await app.field('A day').check();
  await inspect(page, 'dialog');
  await app.button('Save').click();
  await expect(page.getByRole('dialog')).toHaveCount(0);
  await expect(page.getByText('0 of 500 tokens today')).toBeVisible();
  await app.button('Set the budget of each unattended run').click();
  await app.field('US dollars').fill('4');
  await page.keyboard.press('Enter');
  await expect(page.getByText('$4.00')).toBeVisible();

  const chat = await install.api('POST', '/chats', { projectId: project.id });
  await page.goto(`${install.url}/chats/${chat.id}`);
  model.play([say('At last.')]);
  await app.send('Write the page');
  await expect(page.getByRole('note')).toContainText('budget of 500 tokens a day');
  await expect(app.button('Raise the budget')).toBeVisible();
  await expect(page.getByRole('img', { name: 'Waiting for you' }).first()).toBeVisible();
  await inspect(page, 'chat');
  expect(model.requests).toHaveLength(0);

  await app.sidebar.getByRole('link', { name: /^Inbox/ }).click();
  await expect(page.getByText('1 run waiting')).toBeVisible();
  await inspect(page, 'inbox');
  await app.button('Raise the budget').click();
  await app.field('Tokens').fill('100000');
  await page.keyboard.press('Enter');
  await expect(page.getByText('1 run waiting')).toBeHidden();
  await page.goBack();
  await app.answered('At last.');
  await expect(app.button('Raise the budget')).toBeHidden();

  await page.goto(`${install.url}/projects/site/budget`);
  await expect(page.getByText('1.2K of 100K tokens today')).toBeVisible();
  await expect(page.getByRole('table', { name: 'Usage by model' })).toBeVisible();
  await inspect(page, 'project');
});

test('an unknown price shows as unknown until it is entered', async ({
  app,
  page,
  install,
  model,
}) => {
  await install.api('POST', '/users', { email: 'mia@example.com', role: 'member' });
  await install.api('PUT', '/prices/local', { provider: 'openai', local: false });
  await page.reload();
  await app.ask(model, 'Hello');
  await app.palette('Usage');
  await page.keyboard.press('Enter');
  const models = page.getByRole('table', { name: 'Usage by model' });
  await expect(models.getByRole('row', { name: /openai\/small/ })).toContainText('Unknown');
  await inspect(page, 'unknown');

  await app.button('Enter the price').click();
  await app.field('Input').fill('1000');
  await app.field('Output').fill('2000');
  await inspect(page, 'price');
  await page.keyboard.press('Enter');
  await expect(models).toContainText('$1.26');
  await app.button('Set the budget of mia@example.com').click();
  await app.field('US dollars').fill('20');
  await page.keyboard.press('Enter');
  await expect(page.getByText('$0 of $20.00 this month', { exact: true })).toBeVisible();
  await expect(page.getByRole('dialog')).toHaveCount(0);
  await inspect(page, 'budgets');

  await page.setViewportSize({ width: 375, height: 760 });
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.getByText('Days as a table').click();
  await expect(page.getByRole('table', { name: 'Usage by day' })).toContainText('$1.26');
  await inspect(page, 'phone');
});
