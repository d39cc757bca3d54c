import { test as base, expect, type Page } from '@playwright/test';
import { Install } from './install';
import { API_KEY, Model, say } from './model';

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
    return new URL(this.page.url()).pathname.split('/chats/')[1] ?? '';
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

  /** A folder's chats in the sidebar. */
  folder(name: string) {
    return this.sidebar.getByRole('group', { name, exact: true });
  }

  /** A row of the Projects or Agents page. */
  row(name: string) {
    return this.page.getByRole('main').getByRole('group', { name, exact: true });
  }

  tab(name: string) {
    return this.field('Sections').getByRole('link', { name });
  }

  toggle(name: string) {
    return this.page.getByRole('switch', { name, exact: true });
  }

  async pick(picker: string | RegExp, option: string | RegExp) {
    await this.button(picker).click();
    await this.page.getByRole('option', { name: option }).first().click();
  }

  async menu(button: string, item: string) {
    await this.button(button).click();
    await this.page.getByRole('menuitem', { name: item }).click();
  }

  /** Types into a file's editor, and waits until that is saved. */
  async save(editor: string, text: string) {
    await this.field(editor).fill(text);
    await this.button('Save').click();
    await expect(this.page.getByText('Saved', { exact: true })).toBeVisible();
  }

  /** Sends a message, and waits for the end of its run. */
  async ask(model: Model, text: string) {
    const answer = `Answer ${model.requests.length + 1}.`;
    model.play([say(answer)]);
    await this.send(text);
    await this.answered(answer);
  }

  async send(text: string) {
    // One that is still closing would take the keys.
    await expect(this.page.getByRole('dialog')).toHaveCount(0);
    await this.box.fill(text);
    await this.box.press('Enter');
    await expect(this.box).toHaveValue('');
  }

  /** Waits until a run has ended with this answer. */
  async answered(text: string) {
    await expect(this.answers.last()).toContainText(text);
    await expect(this.button('Retry')).toBeVisible();
    // The chat's record comes apart from its log, and until then it looks like a new chat.
    await expect(this.button(/^Mode: /)).toBeHidden();
  }

  /** Opens the palette by its key, and types into it. */
  async palette(words: string) {
    await this.page.keyboard.press('Control+k');
    await expect(this.page.getByRole('combobox')).toBeFocused();
    await this.page.keyboard.type(words);
  }

  async chatAction(name: string) {
    await this.menu('Chat actions', name);
  }
}

interface Fixtures {
  /** Whether the environment names a provider. */
  configured: boolean;
  /** More of the server's environment. */
  settings: Record<string, string>;
  model: Model;
  install: Install;
  /** Signed in, and at the first screen. */
  app: App;
  closesVisitors: undefined;
}

export const test = base.extend<Fixtures>({
  configured: [true, { option: true }],
  settings: [{}, { option: true }],

  // A page that a test opened in a browser of its own would go on reconnecting through all later tests.
  closesVisitors: [
    async ({ browser }, use) => {
      await use(undefined);
      for (const context of browser.contexts()) await context.close();
    },
    { auto: true },
  ],

  // Playwright reads a fixture's needs from this pattern, so it must be there even when empty.
  // eslint-disable-next-line no-empty-pattern
  async model({}, use) {
    const model = new Model();
    await model.start();
    await use(model);
    model.stop();
  },

  async install({ model, configured, settings }, use, info) {
    const provider = {
      OPENAI_API_KEY: API_KEY,
      OPENAI_BASE_URL: model.url,
      WORKSTEAD_MODEL: 'openai/small',
    };
    const install = new Install({ ...(configured && provider), ...settings });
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
