import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from './support/inspect';
import { fillBoard } from './support/board';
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

const SCOUT = { name: 'Scout', avatar: '🦉', goal: 'Find good sources, and say how sure it is.' };

const MARKDOWN = `# Options

| Way | Cost |
| --- | --- |
| Round each line | Drifts |

- [x] Fix the total
- [ ] Tell [the team](https://team.invalid)

> Money is counted in cents.`;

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
        await page.getByText('As in Settings').click();
        await inspect(page, 'new-project');

        await page.goto(`${install.url}/chats/unknown`);
        await page.getByText('There is no such chat').waitFor();
        await inspect(page, 'not-found');

        await page.goto(`${install.url}/settings`);
        await app.button(/^Default model/).waitFor();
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
        rights: { network: 'off' },
      });
      await page.getByRole('link', { name: 'open a project' }).click();
      await app.row('Shop').getByRole('button', { name: 'New chat here' }).click();
      const send = async (text: string) => {
        await app.box.fill(text);
        await app.button(/^(Send|Queue)$/).click();
      };
      model.play(...FIX);
      await send(REQUEST);
      await app.answered('Both tests pass.');
      await page.locator('.hljs-comment').waitFor();
      await inspect(page, 'chat');
      if (look === 'phone') await app.menu('Panels', 'Context');
      else await app.button('Context').click();
      await page.locator('summary', { hasText: 'AGENTS.md' }).click();
      await app.toggle('read').waitFor();
      await inspect(page, 'context');
      await app.button('Close the panel').click();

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

    test('every screen of a project’s set-up passes axe', async ({ app, page, install }) => {
      await install.api('POST', '/agents', SCOUT);
      await install.project({ name: 'Old' });
      await install.api('PATCH', '/projects/old', { archived: true });
      const { id, path } = await install.project({
        name: 'Shop',
        description: 'The online store',
        agent: 'scout',
      });
      await install.api('PATCH', '/projects/shop', { color: '#ffff00', accent: 'prominent' });
      await install.api('PUT', '/projects/shop/tools', { off: ['delete'], on: [] });
      await install.api('PUT', '/projects/shop/assets/brief/prices.json', { tea: 250 });
      const chat = await install.api('POST', '/chats', { projectId: id, title: 'Plans' });
      install.git(path, 'init');

      await page.goto(`${install.url}/projects`);
      await page.locator('summary', { hasText: 'Archived' }).click();
      await inspect(page, 'projects');
      await app.row('Shop').getByRole('button', { name: 'Tools' }).click();
      for (const tab of ['Tools', 'Overview', 'Assets', 'Agent', 'Notes']) {
        await app.tab(tab).click();
        await expect(app.tab(tab)).toHaveAttribute('aria-current', 'page');
        await inspect(page, `project-${tab}`);
      }
      await page.goto(`${install.url}/projects/shop/access`);
      await expect(app.tab('Access')).toBeInViewport();
      await app.tab('Instructions').click();
      await app.field('AGENTS.md').fill('Keep all money in whole cents.');
      writeFileSync(join(path, 'AGENTS.md'), 'Prices are in euros.');
      await app.button('Save').click();
      await app.button('Save anyway').waitFor();
      await inspect(page, 'stale');
      await app.button('Load the new version').click();
      await app.field('Your text').waitFor();
      await inspect(page, 'project-Instructions');

      await app.menu('Project actions', 'Delete');
      await page.getByRole('checkbox').check();
      await inspect(page, 'delete-project');
      await app.button('Delete project').click();
      await app.button('Undo').waitFor();
      await page.goto(`${install.url}/chats/${chat.id}`);
      await app.button('Move to…').waitFor();
      await inspect(page, 'unbound');
      await app.button('Move to…').click();
      await inspect(page, 'move');
      await page.goto(`${install.url}/settings/trash`);
      await app.button('Restore Shop').waitFor();
      await inspect(page, 'trash');
    });

    test('the board, the chats and search pass axe', async ({ app, page, install }) => {
      await fillBoard(install);
      await page.goto(`${install.url}/board`);
      await app.button('Start Plan the spring sale').waitFor();
      await inspect(page, 'board');
      await app.button('Statuses').click();
      await inspect(page, 'statuses');
      await app.button('Cancel').click();
      await app.button('New card').click();
      await inspect(page, 'new-card');

      await page.goto(`${install.url}/chats`);
      await app.button('Options for Plan the spring sale').waitFor();
      await inspect(page, 'chats');
      await page.goto(`${install.url}/search?q=the`);
      const hit = page
        .getByRole('link')
        .filter({ hasText: 'checkout' })
        .filter({ has: page.locator('mark') });
      await hit.first().waitFor();
      await inspect(page, 'search');
      await hit.first().click();
      await app.answered('Done.');
      await inspect(page, 'hit');
    });

    test('the screens of workspaces pass axe', async ({ app, page, install }) => {
      await install.api('POST', '/workspaces', { name: 'Day job' });
      await page.goto(`${install.url}/?workspace=day-job`);
      for (const task of ['New', 'Delete']) {
        if (look === 'phone') await app.button('Open sidebar').click();
        await app.button('Workspace: Day job').click();
        await page.getByRole('menu').waitFor();
        await inspect(page, 'workspaces');
        await page.getByRole('menuitem', { name: `${task} workspace` }).click();
        await app.button('Cancel').waitFor();
        await inspect(page, `${task}-workspace`);
        await app.button('Cancel').click();
      }
    });

    test('every screen of agents and modes passes axe', async ({ app, page, install }) => {
      await install.api('POST', '/agents', SCOUT);
      await app.box.fill('/');
      await inspect(page, 'commands');
      await app.box.clear();
      await app.button('Mode: Default').click();
      await inspect(page, 'pick-mode');

      await page.goto(`${install.url}/agents`);
      await app.row('Scout').waitFor();
      await inspect(page, 'agents');
      await app.button('New agent').click();
      await inspect(page, 'new-agent');
      await app.button('Cancel').click();
      await app.row('Scout').getByRole('link').click();
      await app.button('Set up').waitFor();
      await inspect(page, 'agent');
      await app.button('Set up').click();
      await app.tab('Home files').click();
      await app.button('Start the first conversation').waitFor();
      await inspect(page, 'home-files');
      await page.getByRole('link', { name: /^MEMORY/ }).click();
      await app.button('Save').waitFor();
      await inspect(page, 'home-file');

      await page.goto(`${install.url}/settings/tools`);
      await app.toggle('read').waitFor();
      await inspect(page, 'tool-defaults');
      await app.tab('Modes').click();
      await app.button('Duplicate Plan').waitFor();
      await inspect(page, 'modes');
      await app.button('Duplicate Plan').click();
      await inspect(page, 'new-mode');
    });
  });
}
