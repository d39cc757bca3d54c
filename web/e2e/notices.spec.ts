import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { card, SCREENS } from './support/approvals';
import { inspect } from './support/inspect';
import { serve } from './support/model';
import { expect, test } from './support/test';

const [DESKTOP, PHONE] = SCREENS;

/** aiosmtpd, run by the Python that has it. It prints its port, and then each message. */
async function startSmtp() {
  const script = `exec $(sed -n '1s/^#!//p' "$(command -v aiosmtpd)") "$0" plain`;
  const server = spawn('sh', ['-c', script, '../crates/workstead/tests/workstead/notices/smtp.py']);
  const lines = createInterface(server.stdout);
  const [port = ''] = (await once(lines, 'line')) as string[];
  const mails: string[] = [];
  lines.on('line', (line) => mails.push(line));
  return { port, mails, [Symbol.dispose]: () => void server.kill() };
}

test('a person sets up email and a webhook, and hears of a failure', async ({
  app,
  page,
  install,
  model,
}) => {
  using smtp = await startSmtp();
  const posts: string[] = [];
  let status = 404;
  const hook = createServer((request, response) => {
    void text(request).then((body) => {
      posts.push(body);
      response.writeHead(status).end();
    });
  }).unref();
  const { origin, host } = new URL(await serve(hook));

  await app.link('Inbox').click();
  await page.getByRole('link', { name: 'Notifications' }).click();
  await expect(page.getByText('Nothing is sent to you')).toBeVisible();
  await inspect(page, 'empty');

  await app.button('Set up email').click();
  await app.field('Host').fill('localhost');
  await app.field('Port').fill(smtp.port);
  await app.field('Sender').fill('robot@example.com');
  await app.button('Test and save').click();
  await expect(page.getByRole('alert')).toContainText('STARTTLS is not supported');
  await inspect(page, 'mail-server');
  await page.getByRole('radio', { name: 'Plain' }).check();
  await app.button('Test and save').click();
  await expect(page.getByText('Plain, from robot@example.com')).toBeVisible();

  await app.button('Add a channel').click();
  await app.field('Email address').fill('me@example.com');
  await page.keyboard.press('Enter');
  await app.row('me@example.com').getByRole('button', { name: 'Send a test' }).click();
  await expect.poll(() => smtp.mails.join()).toContain('A test from Workstead');

  await app.button('Add a channel').click();
  await page.getByRole('radio', { name: 'ntfy' }).check();
  await app.field('Topic address').fill(`${origin}/a-long-secret-topic`);
  await inspect(page, 'add');
  await app.button('Add').click();
  const ntfy = app.row(`${host}/…opic`);
  await ntfy.getByRole('button', { name: 'Send a test' }).click();
  await expect(ntfy.getByRole('alert')).toContainText('answered 404');
  await inspect(page, 'channels');
  status = 200;
  const saved = page.waitForResponse((answer) => answer.request().method() === 'PATCH');
  await app.row('me@example.com').getByLabel('What fails').uncheck();
  await saved;

  const project = await install.project({ name: 'Shop' });
  const chat = await install.api('POST', '/chats', {
    projectId: project.id,
    title: 'Count the stock',
  });
  model.play({ status: 400, message: 'No such model.' });
  await install.api('POST', `/chats/${chat.id}/messages`, { text: 'Go', unattended: true });
  await expect(ntfy).toContainText('Last sent');
  expect(JSON.parse(posts.at(-1) ?? '')).toMatchObject({
    title: 'Shop · Failed: Count the stock',
    click: `${install.url}/chats/${chat.id}`,
  });
  expect(smtp.mails).toHaveLength(1);

  await page.setViewportSize(PHONE.viewport);
  await page.emulateMedia({ colorScheme: PHONE.colorScheme });
  await inspect(page, 'phone');
  await ntfy.getByRole('button', { name: 'Remove' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click();
  await expect(ntfy).toHaveCount(0);
});

test('news from any workspace is read in the Inbox or its project, and dismissed', async ({
  app,
  page,
  install,
  model,
}) => {
  await install.api('POST', '/workspaces', { name: 'Work' });
  await app.link('Inbox').click();
  const fail = async (name: string, title: string, query = '') => {
    const { id: projectId } = await install.api('POST', `/projects${query}`, { name });
    for (const message of ['The model is busy.', 'There is no model of that name.']) {
      const chat = await install.api('POST', `/chats${query}`, { projectId, title });
      model.play({ status: 400, message });
      const run = await install.api('POST', `/chats/${chat.id}/messages`, {
        text: 'Go',
        unattended: true,
      });
      await install.api('GET', `/runs/${run.id}?wait=60`);
    }
  };
  await fail('Shop', 'Count the stock');
  await fail('Books', 'Match the invoices', '?workspace=work');
  await expect(card(page, 'Failed: Match the invoices')).toContainText(/2 times.*Work\/Books/);
  await expect(app.link('Inbox 2')).toBeVisible();
  await inspect(page, 'inbox');
  await page.setViewportSize(PHONE.viewport);
  await page.emulateMedia({ colorScheme: PHONE.colorScheme });
  await inspect(page, 'inbox-phone');

  await page.goto(`${install.url}/projects/shop/access`);
  await expect(app.tab('Access')).toBeInViewport();
  await app.tab('Overview').click();
  const row = page
    .getByRole('region', { name: 'Needs you' })
    .getByRole('link', { name: /Count the stock/ });
  await expect(row).toBeVisible();
  await inspect(page, 'project-phone');
  await page.setViewportSize(DESKTOP.viewport);
  await page.emulateMedia({ colorScheme: DESKTOP.colorScheme });
  await inspect(page, 'project');
  await row.click();
  await expect(app.title).toHaveText('Count the stock');

  await app.link('Inbox 2').click();
  await card(page, 'Failed: Count the stock')
    .getByRole('button', { name: 'Dismiss' })
    .press('Enter');
  await page.getByRole('link', { name: 'Failed: Match the invoices' }).click();
  await expect(app.button('Workspace: Work')).toBeVisible();
  await app.link('Inbox 1').click();
  await app.button('Dismiss all').click();
  await expect(page.getByText('Nothing waits for you')).toBeVisible();
});
