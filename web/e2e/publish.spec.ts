import { symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { layOut } from './support/files';
import { inspect } from './support/inspect';
import { call, say, serve } from './support/model';
import { publish, visit } from './support/publishing';
import { studio } from './support/studio';
import { expect, test } from './support/test';

const PICTURE =
  '<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"><circle r="8"/></svg>';

const SITE = {
  'index.html': `<!doctype html><link rel="stylesheet" href="assets/site.css"><h1></h1>
    <script type="module" src="/assets/main.js"></script>`,
  'assets/site.css': 'h1 { color: rgb(1, 2, 3) }',
  'assets/main.js': `import { word } from '/assets/word.js';
    localStorage.setItem('seen', (await (await fetch('/assets/data.json')).json()).name);
    document.querySelector('h1').textContent = word + ' ' + localStorage.seen;`,
  'assets/word.js': 'export const word = "Hello";',
  'assets/data.json': '{"name": "bees"}',
  '.env': 'TOKEN=1',
};

test('while publishing is off it has no screen', async ({ app, page, install, model }) => {
  await install.project({ name: 'Hive' });
  await app.ask(model, 'Hello');
  await app.button('Chat actions').click();
  await expect(page.getByRole('menuitem', { name: 'Fork' })).toBeVisible();
  await expect(page.getByRole('menuitem', { name: 'Publish' })).toHaveCount(0);
  for (const path of ['/projects/hive/publish', '/settings/publishing']) {
    await page.goto(install.url + path);
    await expect(page.getByText('There is no such page')).toBeVisible();
  }
});

test.describe('with publishing on', () => {
  test.use({ settings: { WORKSTEAD_PUBLISH__ENABLED: 'true' } });

  test('a site is listed, published, rolled back and revoked', async ({
    app,
    page,
    install,
    browser,
  }) => {
    const dist = join((await install.project({ name: 'Hive' })).path, 'dist');
    layOut(dist, SITE);
    symlinkSync(install.root, join(dist, 'out'));
    await page.goto(`${install.url}/projects/hive/publish`);
    await expect(page.getByText('Nothing is published')).toBeVisible();
    await app.button('Publish the site').click();
    await expect(page.getByText('seems to have been built into dist')).toBeVisible();
    await inspect(page, 'root');
    await app.button('Change folder').click();
    await expect(app.field('Folders').getByRole('button')).toHaveText(['dist']);
    await app.button('dist').click();
    await expect(app.field('Folders').getByRole('button')).toHaveText(['Up', 'assets']);
    await inspect(page, 'picker');
    await app.button('assets').click();
    await app.button('Use this folder').click();
    await expect(page.getByText('visitors get no first page')).toBeVisible();
    await app.button('Change folder').click();
    await app.field('Folder').fill(dist);
    await app.field('Folder').press('Enter');
    await expect(app.field('Left out').getByRole('listitem')).toHaveText([
      '.envenvironment file',
      'outa link that leads out',
    ]);
    await expect(page.getByRole('dialog')).not.toContainText(install.root);
    await app.field('The link expires').selectOption('In a week');
    await inspect(page, 'dialog');

    writeFileSync(join(dist, 'assets/word.js'), 'export const word = "Goodbye";');
    const url = await publish(app);
    const visitor = await visit(browser, url);
    const heading = visitor.getByRole('heading');
    const key = new URL(url).hostname.replace('.localhost', '');
    for (const address of [`${install.url}/published/${key}`, url]) {
      await visitor.goto(address);
      await expect(heading).toHaveText('Hello bees');
      await expect(heading).toHaveCSS('color', 'rgb(1, 2, 3)');
      const reach = (app: string) =>
        fetch(`${app}/healthz`).then(
          () => 'reached',
          () => window.origin,
        );
      expect(await visitor.evaluate(reach, install.url)).toBe('null');
    }

    await app.button('Publish the site').click();
    await expect(page.getByText('Your link stays the same')).toBeVisible();
    expect(await publish(app)).toBe(url);
    await visitor.reload();
    await expect(heading).toHaveText('Goodbye bees');
    await app.menu('Actions for Hive', 'Versions');
    await page.getByRole('radio', { name: 'Version 1' }).check();
    await inspect(page, 'versions');
    await app.button('Show this version').click();
    await expect(app.row('Hive')).toContainText('version 1 of 2 · expires');
    await inspect(page, 'list');
    await visitor.reload();
    await expect(heading).toHaveText('Hello bees');

    // A dialog that does not know of the link's end does not lift it.
    await page.route('**/publications?*', (route) => route.fulfill({ json: { items: [] } }));
    await page.reload();
    await app.button('Publish the site').click();
    await publish(app);
    await page.unrouteAll();
    await page.reload();
    await expect(app.row('Hive')).toContainText('version 3 of 3 · expires');

    await app.menu('Actions for Hive', 'Change expiry');
    await app.field('The link expires').selectOption('Never');
    await app.button('Save').click();
    await expect(app.row('Hive')).not.toContainText('expires');
    await app.menu('Actions for Hive', 'Revoke');
    await app.button('Revoke').click();
    await expect(page.getByText('Nothing is published')).toBeVisible();
    await visitor.reload();
    await expect(visitor.getByText('There is nothing at this link')).toBeVisible();
  });

  test('a chat is read before it is published, and a picture has a link too', async ({
    app,
    page,
    install,
    model,
    browser,
  }) => {
    model.play([say('They **dance**.\n\n```js\nwaggle();\n```')]);
    await app.send('How do bees talk?');
    await app.answered('They dance.');
    await app.chatAction('Publish');
    await expect(app.field('What will be published')).toContainText(/bees talk\?They dance/);
    await page.emulateMedia({ colorScheme: 'dark' });
    await page.setViewportSize({ width: 390, height: 780 });
    await inspect(page, 'chat-dialog-phone');
    const visitor = await visit(browser, await publish(app));
    await expect(visitor.getByRole('article')).toHaveText(['How do bees talk?', /They dance/]);
    await visitor.screenshot({ path: test.info().outputPath('chat-page.png') });

    await page.setViewportSize({ width: 1280, height: 800 });
    writeFileSync(join((await install.project({ name: 'Hive' })).path, 'bee.svg'), PICTURE);
    await page.goto(`${install.url}/projects/hive/files?file=bee.svg`);
    await app.menu('File actions', 'Publish');
    await visitor.goto(await publish(app));
    await expect(visitor.locator('circle')).toBeVisible();
  });

  test('a remote site that refuses is never shown as published', async ({ app, page, install }) => {
    let status = 401;
    const remote = createServer((request, response) =>
      request.resume().on('end', () => {
        response.writeHead(status).end('{"publishedUrl": "https://site.example/p/hive"}');
      }),
    );
    const address = await serve(remote);
    writeFileSync(join((await install.project({ name: 'Hive' })).path, 'index.html'), 'Hive');
    await page.goto(`${install.url}/settings/publishing`);
    await app.button('Connect a site').click();
    await app.field('Address').fill(address);
    await app.field('API key').fill('site-key');
    await app.button('Connect').click();
    await expect(app.button('Disconnect')).toBeVisible();

    await page.goto(`${install.url}/projects/hive/publish`);
    await app.button('Publish the site').click();
    await page.getByRole('radio', { name: new URL(address).host }).check();
    await app.button('Publish').click();
    await expect(page.getByRole('alert')).toContainText('It was not published');
    await expect(page.getByText('Nothing is published')).toBeAttached();
    await inspect(page, 'refused');
    status = 200;
    expect(await publish(app)).toBe('https://site.example/p/hive');
    remote.close();

    await page.setViewportSize({ width: 390, height: 780 });
    await page.goto(`${install.url}/settings/publishing`);
    await expect(app.row('Hive')).toContainText('Remote');
    await inspect(page, 'settings-phone');
  });

  test('an item of the Gallery goes to a link, and to a remote site with its prompt', async ({
    app,
    page,
    install,
    model,
    browser,
  }) => {
    const forms: string[] = [];
    const remote = createServer((request, response) => {
      void text(request).then((form) => {
        forms.push(form);
        response.end('{"publishedUrl": "https://site.example/m/1"}');
      });
    });
    const baseUrl = await serve(remote);
    await install.api('PUT', '/publish/config', { baseUrl, apiKey: 'site-key' });
    const png = await page.screenshot({ clip: { x: 0, y: 0, width: 64, height: 64 } });
    await studio(install, () => ({ data: [{ b64_json: png.toString('base64') }] }));
    await install.api('PUT', '/media-models', { pictures: { model: 'studio/paint' } });
    const project = await install.project({ name: 'Hive' });
    const chat = await install.api('POST', '/chats', { projectId: project.id });
    await page.goto(`${install.url}/chats/${chat.id}`);
    model.play([call('make_picture', { prompt: 'A bee', path: 'bee.png' })], [say('Drawn.')]);
    await app.send('Draw a bee');
    await app.answered('Drawn.');

    await page.goto(`${install.url}/projects/hive/gallery`);
    await page.getByRole('link', { name: /bee\.png/ }).click();
    await app.button('Publish…').click();
    const visitor = await visit(browser, await publish(app));
    await expect(visitor.locator('img')).toHaveJSProperty('naturalWidth', 64);

    await app.button('Publish…').click();
    await page.getByRole('radio', { name: new URL(baseUrl).host }).check();
    await expect(page.getByText('also told “A bee” and “studio/paint”')).toBeVisible();
    await inspect(page, 'gallery-item');
    await publish(app);
    expect(forms.join()).toContain('"prompt":"A bee"');
    remote.close();
  });
});
