import { inspect } from './support/inspect';
import { expect, test } from './support/test';

// This install has no workers, so the server's word on them is stood in for.
test('a project can be pinned only while a dedicated worker runs', async ({ app, page }) => {
  await app.link('Projects').click();
  const asked = page.waitForResponse('**/dedicated-workers*');
  await app.button('New project').click();
  await asked;
  await expect(app.field('Runs on')).toBeHidden();
  await app.button('Cancel').click();

  await page.route('**/dedicated-workers*', (route) =>
    route.fulfill({ json: { items: [{ name: 'gpu' }], next: null } }),
  );
  await app.button('New project').click();
  await app.field('Name').fill('Training');
  await app.field('Runs on').selectOption('gpu');
  await inspect(page, 'new-pinned-project');
  await app.button('Create project').click();
  await expect(page.getByRole('alert')).toContainText('No dedicated worker named "gpu"');

  await page.route('**/api/v1/projects/training*', async (route) => {
    const project = (await (await route.fetch()).json()) as object;
    await route.fulfill({ json: { ...project, path: undefined, worker: 'gpu' } });
  });
  await page.route('**/projects/*/worker*', (route) => route.fulfill({ json: { isDown: true } }));
  await app.field('Runs on').selectOption('');
  await app.button('Create project').click();
  await expect(page.getByText('gpu keeps this project’s folder')).toBeVisible();
  await expect(page.getByText('The worker gpu is not running.')).toBeVisible();
  await inspect(page, 'pinned-project');
});
