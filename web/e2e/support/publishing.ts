import type { Browser } from '@playwright/test';
import { type App, expect } from './test';

/** Sends what the open dialog lists, and returns the address that it is at. */
export async function publish(app: App): Promise<string> {
  await app.button('Publish').click();
  const done = app.page.getByRole('dialog', { name: 'Published' });
  const url = await done.getByRole('link').getAttribute('href');
  await app.button('Done').click();
  await expect(done).toBeHidden();
  return url ?? '';
}

/** Opens a link in a browser that has never signed in. */
export async function visit(browser: Browser, url: string) {
  const page = await (await browser.newContext()).newPage();
  await page.goto(url);
  return page;
}
