import { inspect } from './support/inspect';
import { call, gate, say } from './support/model';
import { expect, test } from './support/test';

test.use({ timezoneId: 'Europe/Berlin' });

test('a routine is made, run, paused and deleted', async ({ app, page, model, install }) => {
  await install.project({ name: 'Shop' });
  await page.goto(`${install.url}/projects/shop/routines`);
  await expect(page.getByText('No routines yet')).toBeVisible();
  await inspect(page, 'no-routines');

  await app.button('New routine').click();
  const preview = page.getByRole('group', { name: 'Schedule' }).getByRole('status');
  await expect(preview).toContainText('Every day at 09:00 (Europe/Berlin)');
  await app.field('Name').fill('Orders');
  await app.field('Prompt').fill('Sum up the new orders.');
  await app.field('Repeat').selectOption('Every week');
  await app.field('On').selectOption('Friday');
  await app.field('At').fill('17:30');
  await expect(preview).toContainText(/Every Friday at 17:30.*Next: Fri.*17:30/);
  await inspect(page, 'new-routine');
  await app.field('Repeat').selectOption('By a cron expression');
  await expect(app.field('Cron')).toHaveValue('30 17 * * 5');
  await app.field('Cron').fill('0 0 9 * * *');
  await expect(preview).toContainText('six or seven fields');
  await app.field('Cron').fill('0 9 29 Feb *');
  await page.getByText('As in any chat here').click();
  await app.toggle('bash').click();
  await app.button('Create routine').click();

  const row = app.row('Orders');
  await expect(row).toContainText('in February');
  const later = gate();
  model.play([later.closed, say('Three orders came in.')]);
  await app.button('Run now').click();
  const history = page.getByRole('list', { name: 'History' });
  await expect(history).toContainText('Running');
  await expect(app.button('Run now')).toBeDisabled();
  later.open();
  await expect(history).toContainText('Three orders came in.');
  expect(model.tools).toContain('write');
  expect(model.tools).not.toContain('bash');
  model.play({ status: 401, message: 'The key was withdrawn.' });
  await app.button('Run now').click();
  await expect(history).toContainText('Failed');
  await inspect(page, 'routine-history');

  await page.setViewportSize({ width: 390, height: 800 });
  await page.emulateMedia({ colorScheme: 'dark' });
  await app.toggle('Orders is on').press('Space');
  await expect(row).toContainText('Paused');
  await inspect(page, 'routine-phone');
  await app.menu('Actions for Orders', 'Edit');
  await app.field('Repeat').selectOption('Every month');
  await expect(preview).toContainText('On day 1 of every month');
  await inspect(page, 'routine-edit-phone');
  await app.button('Save').click();
  await expect(row).toContainText('On day 1 of every month at 09:00');
  await app.menu('Actions for Orders', 'Delete');
  await expect(page.getByText('No routines yet')).toBeVisible();
  await app.button('Undo').click();
  await expect(row).toContainText('On day 1 of every month');
});

test('an agent proposes routines, which are decided in the chat and the Inbox', async ({
  app,
  page,
  model,
}) => {
  const propose = (name: string) =>
    call('propose_routine', { name, prompt: `Write the ${name}.`, cron: '0 8 29 2 *' });
  model.play([propose('leap report')], [say('Accept it if you like.')]);
  await app.send('Every leap day, write a report');
  await app.answered('Accept it if you like.');
  const card = page.getByRole('group', { name: 'Proposed routine' });
  await expect(card).toContainText('Write the leap report.');
  await inspect(page, 'proposed-in-chat');
  await card.getByRole('button', { name: 'Accept' }).click();
  await expect(card).toContainText('Accepted');

  model.play([propose('leap poem')], [say('And another.')]);
  await app.send('And a poem');
  await app.answered('And another.');
  await app.sidebar.getByRole('link', { name: /^Inbox/ }).click();
  await expect(page.getByText('Proposed routine: leap poem')).toBeVisible();
  await expect(app.button('Decline')).toBeVisible();
  await inspect(page, 'proposed-in-inbox');
  await app.button('Decline').click();
  await expect(page.getByText('Proposed routine: leap poem')).toBeHidden();
  await page.goBack();
  await expect(card.last()).toContainText('declined');
});

test('a heartbeat watches what WATCH.md lists', async ({ app, page, model, install }) => {
  await page.goto(`${install.url}/agents/assistant/routines`);
  const heartbeat = page.getByRole('region', { name: 'Heartbeat' });
  await expect(heartbeat).toContainText('lists nothing to watch');
  await expect(app.button('Look now')).toBeDisabled();
  await inspect(page, 'heartbeat-off');

  await app.save('WATCH.md', '- Is the rent due?');
  await app.field('Interval').selectOption('Every 2 hours');
  await app.toggle('Heartbeat').click();
  await expect(heartbeat).toContainText('Next: ');
  const history = page.getByRole('list', { name: 'History' });
  model.play([say('NOTHING_TO_REPORT')], [say('The rent is due tomorrow.')]);
  await app.button('Look now').click();
  await expect(history).toContainText('Nothing to report');
  await expect(app.link('Heartbeat')).toBeHidden();
  await app.button('Look now').click();
  await expect(history).toContainText('The rent is due tomorrow.');
  expect(model.everything).toContain('Is the rent due?');
  await history.scrollIntoViewIfNeeded();
  await inspect(page, 'heartbeat');
  await page.setViewportSize({ width: 390, height: 800 });
  await inspect(page, 'heartbeat-phone');
  await history.getByRole('link').first().click();
  await app.answered('The rent is due tomorrow.');
});

test('times that passed while the server was down show as late or skipped', async ({
  app,
  page,
  install,
}) => {
  await install.project({ name: 'Shop' });
  for (const [name, skipMissed] of [
    ['Orders', false],
    ['Stock', true],
  ] as const) {
    const timing = { everyMinutes: 60, skipMissed };
    await install.api('POST', '/folders/shop/routines', { name, prompt: 'Count.', timing });
  }
  await install.kill();
  const due = Date.now() - 5.5 * 3_600_000;
  install.sql(`UPDATE schedules SET due_at = ${due}, wake_at = ${due}`);
  await install.start();

  await page.goto(`${install.url}/projects/shop/routines`);
  for (const name of [/^Orders/, /^Stock/]) await app.button(name).click();
  await expect(page.getByRole('list', { name: 'History' })).toContainText([
    /DoneLate.*The server was not running.*Skipped, 5 times/,
    /^Skipped, 6 times.*The server was not running/,
  ]);
  await inspect(page, 'missed');
});
