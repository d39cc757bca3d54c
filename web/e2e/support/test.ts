import { test as base, expect, type Page } from '@playwright/test';
import { Install } from './install';
import { API_KEY, Model } from './model';

export { expect };

/** A page of the app, in the words that the tests use. */
export class App {
  constructor(readonly page: Page) {}

  get box() {
    return this.page.getByRole('textbox', { name: 'Message', exact: true });
  }

  get messages() {
    return this.page.getByRole('group', { name: 'Messages', exact: true });
  }

  get answers() {
    return this.page.getByRole('article', { name: 'Answer' });
  }

  get sidebar() {
    return this.page.getByRole('navigation', { name: 'Sidebar' });
  }

  get title() {
    return this.page.getByRole('heading', { level: 1 });
  }

  get chatId() {
    return this.page.url().split('/chats/')[1] ?? '';
  }

  button(name: string | RegExp) {
    return this.page.getByRole('button', { name, exact: true });
  }

  field(label: string) {
    return this.page.getByLabel(label, { exact: true });
  }

  link(name: string) {
    return this.sidebar.getByRole('link', { name, exact: true });
  }

  async send(text: string) {
    await this.box.fill(text);
    await this.box.press('Enter');
    await expect(this.box).toHaveValue('');
  }

  /** Waits until a run has ended with this answer. */
  async answered(text: string) {
    await expect(this.answers.last()).toContainText(text);
    await expect(this.button('Retry')).toBeVisible();
  }

  async chatAction(name: string) {
    await this.button('Chat actions').click();
    await this.page.getByRole('menuitem', { name }).click();
  }
}

interface Fixtures {
  /** Whether the environment names a provider. */
  configured: boolean;
  model: Model;
  install: Install;
  /** Signed in, and at the first screen. */
  app: App;
}

export const test = base.extend<Fixtures>({
  configured: [true, { option: true }],

  // Playwright reads a fixture's needs from this pattern, so it must be there even when empty.
  // eslint-disable-next-line no-empty-pattern
  async model({}, use) {
    const model = new Model();
    await model.start();
    await use(model);
    model.stop();
  },

  async install({ model, configured }, use, info) {
    const provider = {
      OPENAI_API_KEY: API_KEY,
      OPENAI_BASE_URL: model.url,
      WORKSTEAD_MODEL: 'openai/small',
    };
    const install = new Install(configured ? provider : {});
    await install.start();
    await use(install);
    await install.remove();
    if (info.status !== info.expectedStatus) await info.attach('server log', { body: install.log });
  },

  async app({ page, context, install }, use) {
    const faults: string[] = [];
    context.on('weberror', (error) => faults.push(error.error().message));
    context.on('console', (message) => {
      if (message.text().includes('Content Security Policy')) faults.push(message.text());
    });
    context.on('request', (request) => {
      if (new URL(request.url()).origin !== install.url) faults.push(`loaded ${request.url()}`);
    });
    await page.goto(install.link);
    await page.waitForURL(/\/(chats\/|welcome)/);
    await use(new App(page));
    expect(faults, 'script errors, policy violations and outside requests').toEqual([]);
  },
});
