import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page, WebSocketRoute } from '@playwright/test';
import { inspect } from './support/inspect';
import { Install } from './support/install';
import { call, say } from './support/model';
import { expect, test } from './support/test';

const screen = (page: Page) => page.locator('.xterm-rows');
const input = (page: Page) => page.getByRole('textbox', { name: 'Terminal input' });
const jobs = (page: Page) => page.getByRole('group', { name: 'Jobs' });

/** Opens the panel in a chat of a new project. */
async function visit(page: Page, install: Install) {
  const project = await install.project({ name: 'Site' });
  const chat = await install.api('POST', '/chats', { projectId: project.id });
  await page.goto(`${install.url}/chats/${chat.id}?panel=terminal`);
  return project;
}

async function enter(page: Page, line: string) {
  await expect(screen(page)).toContainText(/[$#]/);
  await input(page).focus();
  await page.keyboard.insertText(line);
  await page.keyboard.press('Enter');
}

test('a shell opens at once, survives a reload, and is shared by two tabs', async ({
  app: { page },
  install,
  context,
}) => {
  await visit(page, install);
  await enter(page, 'kept=$((6*7)); echo before-$kept');
  await expect(screen(page)).toContainText('before-42');

  await page.reload();
  await expect(screen(page)).toContainText('before-42');
  await expect(input(page)).toBeFocused();
  await page.keyboard.type('echo after-$kept\n');
  await expect(screen(page)).toContainText('after-42');

  const other = await context.newPage();
  await other.goto(page.url());
  await enter(other, 'echo other-$kept');
  await expect(screen(page)).toContainText('other-42');
  await expect(page.getByRole('link', { name: /^Shell/ })).toHaveCount(1);
});

test('a lost connection comes back with no line twice', async ({ app: { page }, install }) => {
  const sockets: WebSocketRoute[] = [];
  await page.routeWebSocket(/\/terminals\//, (socket) => {
    socket.connectToServer();
    sockets.push(socket);
  });
  const project = await visit(page, install);
  await enter(page, 'echo once-$((6*7)); until [ -e go ]; do sleep 0.1; done; echo later-$((6*7))');
  await expect(screen(page)).toContainText('once-42');
  await sockets[0]?.close();
  writeFileSync(join(project.path, 'go'), '');
  await expect(screen(page)).toContainText('later-42');
  expect(sockets).toHaveLength(2);
  expect((await screen(page).innerText()).match(/once-42/g)).toHaveLength(1);

  await install.kill();
  await expect(page.getByRole('region', { name: 'Terminal' })).toContainText('Reconnecting');
  await install.start();
  await expect(page.getByText('No shell is open')).toBeVisible();
});

test('a query is answered once, and never again by a replay', async ({
  app: { page },
  install,
  context,
}) => {
  const project = await visit(page, install);
  await expect(screen(page)).toContainText(/[$#]/);
  const other = await context.newPage();
  await other.goto(page.url());
  // It asks for the terminal's kind, the cursor's place and the background, and keeps all it hears.
  await enter(other, String.raw`printf '\e[c\e[6n\e]11;?\a'; echo asked-$((6*7)); cat > heard`);
  await expect(screen(page)).toContainText('asked-42');
  await expect(screen(other)).toContainText('rgb:');
  await page.reload();
  await expect(screen(page)).toContainText('asked-42');
  await enter(page, 'end');

  const heard = () => readFileSync(join(project.path, 'heard'), 'utf8').replaceAll('\x1b', '^');
  await expect.poll(heard).toMatch(/^\^\[\?1;2c\^\[\d+;\d+R\^\]11;rgb:[\da-f/]+\^\\end\n$/);
});

test('shells have tabs, fit the panel, and let the keyboard out', async ({ app, install }) => {
  const { page } = app;
  await visit(page, install);
  await enter(page, 'echo first-$((6*7))');
  await app.button('New shell').click();
  await expect(page).toHaveURL(/job=/);
  await expect(screen(page)).not.toContainText('first-42');
  await enter(page, 'wide=$(tput cols); echo second-$((6*7))');
  await expect(screen(page)).toContainText('second-42');
  await page.setViewportSize({ width: 1100, height: 800 });
  await enter(page, 'until (( $(tput cols) < wide )); do sleep 0.1; done; echo narrow-$((6*7))');
  await expect(screen(page)).toContainText('narrow-42');

  await expect(input(page)).toHaveAccessibleDescription(/Shift-Tab leaves/);
  await page.keyboard.press('Tab');
  await page.keyboard.press('Control+k');
  await expect(input(page)).toBeFocused();
  await page.keyboard.press('Shift+Tab');
  await expect(app.button('New shell')).toBeFocused();

  await app.button('Close Shell 2').click();
  await expect(screen(page)).toContainText('first-42');
  await enter(page, 'exit');
  await expect(page.getByText('No shell is open')).toBeVisible();
  await inspect(page, 'no-shell');
  await app.button('Open a shell').click();
  await expect(screen(page)).toContainText(/[$#]/);
});

test('a long paste arrives, and Ctrl-C ends a flood', async ({ app: { page }, install }) => {
  const project = await visit(page, install);
  const paste = 'a pasted line of text, née long\n'.repeat(10_000);
  await page.evaluate((text) => navigator.clipboard.writeText(text), paste);
  await enter(page, 'echo ready-$((6*7)); cat > pasted; yes flood');
  await expect(screen(page)).toContainText('ready-42');
  await page.keyboard.press('Control+v');
  await page.keyboard.press('Control+d');
  await expect(screen(page)).toContainText(/(flood\s*){9}/);
  expect(readFileSync(join(project.path, 'pasted'), 'utf8') === paste).toBe(true);
  await page.keyboard.press('Control+c');
  await enter(page, 'echo calm-$((6*7))');
  await expect(screen(page)).toContainText('calm-42');
});

test('an agent’s job is listed, followed, offered for preview and stopped', async ({
  app,
  install,
  model,
}) => {
  const { page } = app;
  const project = await visit(page, install);
  const command = 'python3 -u -m http.server 8123 --bind 127.0.0.1';
  model.play([call('bash', { command, background: true })], [say('It is up.')]);
  await app.send('Serve the site');
  await app.answered('It is up.');
  await jobs(page).getByRole('link', { name: command }).click();
  const output = page.getByRole('group', { name: 'Output' });
  await expect(output).toContainText('Serving HTTP');
  await install.api('POST', `/folders/${project.id}/jobs`, {
    command: 'curl -f http://127.0.0.1:8123/missing',
  });
  await expect(output).toContainText('GET /missing');
  await expect(jobs(page)).toContainText('Failed, exit code 22');
  await page.reload();
  await expect(output).toContainText('GET /missing');
  await expect(page.getByRole('link', { name: 'Preview port 8123' })).toHaveAttribute(
    'href',
    /\?panel=preview&port=8123$/,
  );
  await inspect(page, 'job');

  await app.button(/^Stop job/).click();
  await expect(jobs(page)).toContainText('Stopped');
  await expect(jobs(page)).not.toContainText('Preview');

  await page.goto(`${install.url}/projects/site`);
  await app.menu('Project actions', 'Delete');
  await expect(page.getByRole('dialog')).toContainText('1 job or terminal is still running');
});

test('a person starts a job, and is shown its output', async ({ app, page, install }) => {
  await visit(page, install);
  // The shell takes the focus when it arrives.
  await expect(input(page)).toBeFocused();
  await app.button('New job').click();
  await app.field('Command').fill('echo answer-$((6*7))');
  await app.button('Start').click();
  await expect(page.getByRole('group', { name: 'Output' })).toContainText('answer-42');
  await expect(jobs(page)).toContainText('Done');
});

test('the panel says why the shell is off', async ({ page }) => {
  const install = new Install({ WORKSTEAD_TOOLS__CODE_EXECUTION: 'false' });
  try {
    await install.start();
    await page.goto(install.link);
    await page.waitForURL(/\/(chats\/|welcome)/);
    await visit(page, install);
    await expect(page.getByRole('note').filter({ hasText: 'The shell is off' })).toContainText(
      'tools.code_execution',
    );
    await inspect(page, 'off');
  } finally {
    await install.remove();
  }
});

for (const [device, use] of Object.entries({
  desktop: {},
  phone: { viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true },
})) {
  test.describe(device, () => {
    test.use(use);

    test('it is readable in light and dark', async ({ app: { page }, install }) => {
      const project = await visit(page, install);
      await install.api('POST', `/folders/${project.id}/jobs`, { command: 'sleep 600' });
      await enter(
        page,
        String.raw`for c in {31..37}; do printf "\e[%smcolour-%s\e[0m\n" $c $c; done`,
      );
      await expect(screen(page)).toContainText('colour-37');
      await page.reload();
      await expect(screen(page)).toContainText('colour-37');
      await inspect(page, `${device}-light`);
      await page.emulateMedia({ colorScheme: 'dark' });
      await expect(screen(page)).toHaveCSS('color', 'rgb(232, 233, 235)');
      await inspect(page, `${device}-dark`);
    });

    if (device !== 'phone') return;
    test('its keys complete, interrupt and recall', async ({ app, install }) => {
      const { page } = app;
      const project = await visit(page, install);
      writeFileSync(join(project.path, 'long-name.sh'), 'echo >> runs; echo waiting; sleep 600');
      await expect(screen(page)).toContainText(/[$#]/);
      await input(page).focus();
      await page.keyboard.type('sh long');
      await app.button('Tab').tap();
      await page.keyboard.press('Enter');
      await expect(screen(page)).toContainText('waiting');
      await app.button('Ctrl-C').tap();
      await expect(screen(page)).toContainText(/\^C.*[$#]/);
      await app.button('Up').tap();
      await page.keyboard.press('Enter');
      await expect.poll(() => readFileSync(join(project.path, 'runs'), 'utf8')).toBe('\n\n');
    });
  });
}
