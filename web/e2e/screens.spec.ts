import { AxeBuilder } from '@axe-core/playwright';
import type { Page } from '@playwright/test';
import { API_KEY, call, gate, say } from './support/model';
import { FIX, REQUEST, SHOP } from './support/shop';
import { expect, test } from './support/test';

const DESKTOP = { width: 1280, height: 800 };
const LOOKS = {
  light: { colorScheme: 'light', viewport: DESKTOP },
  dark: { colorScheme: 'dark', viewport: DESKTOP },
  phone: {
    colorScheme: 'light',
    viewport: { width: 375, height: 740 },
    hasTouch: true,
    isMobile: true,
  },
} as const;

const MARKDOWN = `# Options

| Way | Cost |
| --- | --- |
| Round each line | Drifts |

- [x] Fix the total
- [ ] Tell [the team](https://team.invalid)

> Money is counted in cents.`;

/** Checks a screen with axe and for sideways overflow, and leaves a picture in test-results. */
async function inspect(page: Page, name: string) {
  await expect(page.getByRole('img', { name: 'Loading' })).toHaveCount(0);
  await page.screenshot({ path: test.info().outputPath(`${name}.png`) });
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  expect.soft(found, name).toEqual([]);
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  expect.soft(width, name).toBe(page.viewportSize()?.width);
}

for (const [look, options] of Object.entries(LOOKS)) {
  test.describe(look, () => {
    test.use(options);

    test.describe('before the first chat', () => {
      test.use({ configured: false });

      test('every screen passes axe', async ({ app, page, install, model }) => {
        await page.getByRole('radio', { name: 'OpenAI', exact: true }).waitFor();
        await inspect(page, 'first-run');
        await page.getByRole('radio', { name: 'OpenAI-compatible URL' }).check();
        await app.field('Name').fill('local');
        await app.field('Base URL').fill(model.url);
        await app.field('API key').fill(API_KEY);
        await app.button('Test and save').click();
        await app.button('Start').waitFor();
        await inspect(page, 'pick-model');
        await app.button('Start').click();
        await page.getByText('What should we work on?').waitFor();
        await inspect(page, 'new-chat');

        await page.getByRole('link', { name: 'open a project' }).click();
        await page.getByText('No projects yet').waitFor();
        await inspect(page, 'no-projects');
        await app.button('New project').click();
        await inspect(page, 'new-project');

        await page.goto(`${install.url}/chats/unknown`);
        await page.getByText('There is no such chat').waitFor();
        await inspect(page, 'not-found');

        await page.goto(`${install.url}/settings`);
        await page.getByRole('switch').waitFor();
        await inspect(page, 'settings');
        await app.button('Sign out').click();
        await app.button('Sign in').waitFor();
        await app.field('Sign-in link').fill(install.link);
        await app.button('Sign in').click();
        await page.getByRole('alert').waitFor();
        await inspect(page, 'sign-in');
      });
    });

    test('every screen of a project at work passes axe', async ({ app, page, install, model }) => {
      const workingDirectory = install.repository('shop', SHOP);
      await install.api('POST', '/projects', {
        name: 'Shop',
        description: 'The online store',
        workingDirectory,
      });
      await page.getByRole('link', { name: 'open a project' }).click();
      await page.getByRole('link', { name: /^Shop/ }).waitFor();
      await inspect(page, 'projects');
      await page.getByRole('link', { name: /^Shop/ }).click();
      await app.button('New chat here').waitFor();
      await inspect(page, 'project');

      await app.button('New chat here').click();
      const send = async (text: string) => {
        await app.box.fill(text);
        await app.button(/^(Send|Queue)$/).click();
      };
      model.play(...FIX);
      await send(REQUEST);
      await app.answered('Both tests pass.');
      await page.locator('.hljs-comment').waitFor();
      await inspect(page, 'chat');

      const { closed, open } = gate();
      const fetch = call('bash', { command: 'git ls-remote https://packages.invalid/a.git' });
      model.play([fetch], [say(MARKDOWN), closed], { status: 401, message: 'Incorrect API key' });
      await send('What else could we do?');
      await page.getByText('Money is counted').waitFor();
      await send('Keep it short');
      await app.field('Queued messages').waitFor();
      await inspect(page, 'running');
      open();
      await page.getByRole('alert').waitFor();
      await app.button(/^Model/).click();
      await page.getByRole('option', { name: 'large' }).first().waitFor();
      await inspect(page, 'failed-and-models');
      await page.keyboard.press('Escape');

      await page.keyboard.press('Control+k');
      await page.getByRole('option', { name: /^Discounted/ }).waitFor();
      await inspect(page, 'palette');
      await page.keyboard.type('zzz');
      await page.getByText('Nothing matches.').waitFor();
      await inspect(page, 'palette-empty');
      await page.keyboard.press('Escape');

      if (look === 'phone') await app.button('Open sidebar').click();
      await app.button(/^Actions for Discounted/).click();
      await inspect(page, 'sidebar-menu');
      await page.getByRole('menuitem', { name: 'Delete' }).click();
      await app.button('Undo').waitFor();
      await inspect(page, 'deleted');
    });
  });
}
