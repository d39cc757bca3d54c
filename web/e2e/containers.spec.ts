import { resolve } from 'node:path';
import { inspect } from './support/inspect';
import { expect, test } from './support/test';

test.use({
  settings: {
    WORKSTEAD_EXECUTOR: 'container',
    WORKSTEAD_CONTAINER__ENGINE: resolve('../crates/sandbox/tests/engine'),
  },
});

test('a project gets an image of its own, and goes back', async ({ app, page, install }) => {
  await install.project({ name: 'Work' });
  const section = page.getByRole('region', { name: 'Container image' });
  await page.goto(`${install.url}/projects/work/access`);
  await expect(section).toContainText('buildpack-deps');

  await app.button('Choose image').click();
  await app.field('Image').fill('not an image');
  await app.button('Use image').click();
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('not the name');
  await inspect(page, 'choosing');
  await app.field('Image').fill('python:3.13');
  await app.button('Use image').click();
  await expect(section).toContainText('python:3.13');
  await inspect(page, 'chosen');

  await app.button('Take away python:3.13').click();
  await app.button('Take away').click();
  await expect(section).toContainText('buildpack-deps');
});
