import { createServer, get, type IncomingMessage } from 'node:http';
import type { WebSocketRoute } from '@playwright/test';
import { call, gate, say, serve } from './support/model';
import { App, expect, test } from './support/test';

test('Enter does not send while an input method is composing', async ({
  app,
  page,
  context,
  model,
}) => {
  const browser = await context.newCDPSession(page);
  await app.box.focus();
  await browser.send('Input.imeSetComposition', {
    text: 'にほん',
    selectionStart: 3,
    selectionEnd: 3,
  });
  await browser.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', code: 'Enter' });
  await browser.send('Input.insertText', { text: '日本' });
  await page.keyboard.press('Shift+Enter');
  await page.keyboard.type('go');
  await page.keyboard.press('Enter');
  await app.answered('Done.');
  expect(model.requests).toHaveLength(1);
  expect(model.sent('user').at(-1)).toContain('日本\ngo');
});

test('an answer goes on through a reload and a lost connection', async ({ app, page, model }) => {
  const [first, second] = [gate(), gate()];
  model.play([say('One, '), first.closed, say('two, '), second.closed, say('three.')]);
  await app.send('Count');
  await expect(app.answers).toHaveText(['One,']);
  await app.box.fill('Half a thought');

  let online = true;
  const sockets: WebSocketRoute[] = [];
  await page.routeWebSocket(/events/, async (socket) => {
    if (online) sockets.push(socket, socket.connectToServer());
    else await socket.close();
  });
  await page.reload();
  await expect(app.answers).toHaveText(['One,']);
  await expect(app.box).toHaveValue('Half a thought');

  online = false;
  for (const socket of sockets) await socket.close();
  await expect(page.getByText('Offline')).toBeVisible();
  first.open();
  online = true;
  await expect(app.answers).toHaveText(['One, two,']);
  await expect(page.getByText('Offline')).toBeHidden();
  second.open();
  await app.answered('three.');
  await expect(app.answers).toHaveText(['One, two, three.']);
});

test('ten tabs follow one answer', async ({ app, page, context, model }) => {
  const { closed, open } = gate();
  model.play([say('Before '), closed, say('and after.')]);
  await app.send('Hello');
  const tabs = [app];
  while (tabs.length < 10) {
    const tab = new App(await context.newPage());
    await tab.page.goto(page.url());
    await expect(tab.answers).toHaveText(['Before']);
    tabs.push(tab);
  }
  open();
  for (const tab of tabs) await expect(tab.answers).toHaveText(['Before and after.']);
  await tabs.at(-1)?.send('Again');
  await app.answered('Done.');
});

test('a run goes on after kill -9, and an unsent message is kept', async ({
  app,
  page,
  install,
  model,
}) => {
  model.play(
    [call('bash', { command: 'echo once' })],
    [say('Half an ans'), gate().closed],
    [say('A whole answer.')],
  );
  await app.send('Work');
  await expect(app.answers).toHaveText(['Half an ans']);

  await install.kill();
  await expect(page.getByText('Offline')).toBeVisible();
  await app.box.fill('Are you there?');
  await app.box.press('Enter');
  await expect(page.getByText('Cannot reach the server')).toBeVisible();

  await install.start();
  await app.answered('A whole answer.');
  await expect(app.answers).toHaveText(['A whole answer.']);
  await expect(app.messages).toContainText('Resumed after a restart.');
  await expect(app.button('Ran echo once')).toHaveCount(1);
  await expect(page.getByText('Offline')).toBeHidden();
  await expect(app.box).toHaveValue('Are you there?');
  expect(model.sent('tool')).toHaveLength(1);
});

test('nothing in an answer runs or loads', async ({ app, page, model }) => {
  const visits: unknown[] = [];
  const outside = createServer((request, response) => response.end(`${visits.push(request.url)}`));
  const url = await serve(outside);
  const html = `<script>document.title = 'ran'</script><img src="${url}/raw.png">`;
  const links = '[one](javascript:alert(1)) [two](data:text/html,hi) [three](/settings)';
  model.play([say(`${html}\n\n${links} ![chart](${url}/chart.png) [docs](${url}/docs) End.`)]);
  await app.send(html);
  await app.answered('End.');

  await expect(app.answers).toContainText(html);
  await expect(app.field('Your message')).toHaveText(html);
  await expect(app.messages.locator('script, img')).toHaveCount(0);
  await expect(app.answers.locator('a')).toHaveText(['chart', 'docs']);
  await expect(page).not.toHaveTitle('ran');
  expect(visits).toEqual([]);
  outside.close();
});

test('a foreign Host or Origin is refused', async ({ install }) => {
  const status = async (headers: Record<string, string>) => {
    const response = await new Promise<IncomingMessage>((resolve) =>
      get(install.url, { headers }, resolve),
    );
    return response.resume().statusCode;
  };
  expect(await status({})).toBe(200);
  expect(await status({ Host: 'elsewhere.invalid' })).toBe(421);
  expect(await status({ Origin: 'http://elsewhere.invalid' })).toBe(403);
});

test('a page that could not be loaded says why, and recovers with the server', async ({
  app,
  page,
  install,
}) => {
  await install.api('POST', '/chats', { title: 'Not opened yet' });
  await app.link('Not opened yet').waitFor();
  await install.kill();
  await app.link('Not opened yet').click();
  await expect(page.getByText('Cannot reach the server')).toBeVisible();
  await install.start();
  await expect(app.title).toHaveText('Not opened yet');
  await expect(app.box).toBeVisible();
});

test('a command that a crash cut short is marked as interrupted', async ({
  app,
  install,
  model,
}) => {
  model.play([call('bash', { command: 'echo waiting; sleep 600' })]);
  await app.send('Wait');
  await expect(app.field('Output')).toContainText('waiting');
  await install.kill();
  await install.start();
  await app.answered('Done.');
  await expect(app.button(/^Run echo.*Interrupted$/)).toBeVisible();
});
