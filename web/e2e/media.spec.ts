import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { inspect } from './support/inspect';
import { call, say } from './support/model';
import { studio } from './support/studio';
import { expect, test } from './support/test';

/** A real picture and a real video, which the browser draws and records. */
async function artwork(page: Page) {
  const [png = '', webm] = await page.evaluate(async () => {
    const canvas = Object.assign(document.createElement('canvas'), { width: 600, height: 400 });
    const recorder = new MediaRecorder(canvas.captureStream(), { mimeType: 'video/webm' });
    const recorded = new Promise<BlobEvent>((resolve) => (recorder.ondataavailable = resolve));
    recorder.start();
    const pen = canvas.getContext('2d');
    for (let frame = 0; pen && frame < 40; frame++) {
      pen.fillStyle = `hsl(${20 + frame * 5} 60% 60%)`;
      pen.fillRect(frame * 7, frame * 5, 600 - frame * 14, 400 - frame * 10);
      await new Promise(requestAnimationFrame);
    }
    recorder.stop();
    const video = new Uint8Array(await (await recorded).data.arrayBuffer());
    return [canvas.toDataURL().split(',')[1], [...video]] as const;
  });
  return { png, webm: Buffer.from(webm) };
}

test('a picture and a video show in the chat and in the Gallery', async ({
  app,
  page,
  install,
  model,
}) => {
  const { png, webm } = await artwork(page);
  const sent = await studio(install, ({ path }) => {
    if (path === '/images/generations') return { data: [{ b64_json: png }] };
    return path === '/videos' ? { id: 'v', status: 'completed' } : webm;
  });
  const project = await install.project({ name: 'Site' });

  await page.goto(`${install.url}/projects/site/gallery`);
  await expect(page.getByText('once a model is chosen')).toBeVisible();
  await inspect(page, 'empty');
  await page.getByRole('region', { name: 'Gallery' }).getByRole('link').click();
  for (const [use, name] of Object.entries({ Pictures: 'paint', Video: 'film' })) {
    await page.getByRole('group', { name: use }).getByRole('button').click();
    await app.field('Model').fill(`far/${name}`);
    await page.keyboard.press('Enter');
    await expect(page.getByRole('alert')).toContainText('needs a provider');
    await app.field('Model').fill(`studio/${name}`);
    await page.getByLabel('US dollars').fill('0.04');
    await inspect(page, 'choose');
    await app.button('Save').click();
    await expect(page.getByText(`studio/${name} · $0.04 for a`)).toBeVisible();
  }
  await inspect(page, 'settings');

  const chat = await install.api('POST', '/chats', { projectId: project.id });
  await page.goto(`${install.url}/chats/${chat.id}`);
  const prompt = 'A <b>tunnel</b> of coloured frames, seen from the front';
  model.play(
    [call('make_picture', { prompt, path: 'art/tunnel.png' })],
    [call('make_video', { prompt: 'Fly through it', path: 'art/flight.mp4' })],
    [say('Here they are.')],
  );
  await app.send('Draw a tunnel');
  await app.answered('Here they are.');
  expect(JSON.parse(String(sent('/images/generations')))).toMatchObject({ model: 'paint', prompt });
  await expect(page.getByRole('img', { name: prompt })).toHaveJSProperty('naturalWidth', 600);
  await expect(page.locator('video')).toHaveJSProperty('videoWidth', 600);
  await inspect(page, 'chat');

  await page.goto(`${install.url}/projects/site/gallery`);
  const tiles = page.getByRole('list', { name: 'Gallery' }).getByRole('link');
  await expect(tiles).toHaveText([/flight\.webm/, /tunnel\.png/]);
  await inspect(page, 'gallery');
  await tiles.last().press('Enter');
  await expect(page.getByRole('dialog')).toContainText('studio/paint');
  await inspect(page, 'viewer');
  await page.setViewportSize({ width: 375, height: 760 });
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.reload();
  const downloaded = page.waitForEvent('download');
  await app.button('Download').click();
  expect(readFileSync(await (await downloaded).path(), 'base64')).toBe(png);
  await inspect(page, 'viewer-on-a-phone');

  await app.button('Delete').click();
  await expect(tiles).toHaveCount(1);
  expect(existsSync(join(project.path, 'art/tunnel.png'))).toBe(false);
  await app.button('Undo').click();
  await expect(tiles).toHaveCount(2);
  await inspect(page, 'gallery-on-a-phone');
  await tiles.first().click();
  await page.getByRole('link', { name: 'Open the chat' }).click();
  await expect(app.answers.last()).toHaveText('Here they are.');
});
