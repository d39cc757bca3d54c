import type { Browser } from '@playwright/test';
import { inspect } from './support/inspect';
import { App, expect, test } from './support/test';

const PASSWORD = 'correct horse battery';

const LOOKS = {
  light: { colorScheme: 'light' },
  'dark, on a phone': { colorScheme: 'dark', viewport: { width: 375, height: 740 } },
} as const;

/** Someone else, in a browser of their own. */
async function visitor(browser: Browser, url: string) {
  const app = new App(await (await browser.newContext()).newPage());
  await app.page.goto(url);
  return app;
}

/** Fills the field that has the focus and the next one, and submits them. */
async function fillByKeyboard({ page: { keyboard } }: App, first: string, second: string) {
  await keyboard.type(first);
  await keyboard.press('Tab');
  await keyboard.type(`${second}\n`);
}

/** Reads the secret that a dialog shows, and closes it. */
async function shown(app: App, what: string, picture: string) {
  await expect(app.field(`The ${what}`)).toBeFocused();
  const secret = await app.field(`The ${what}`).inputValue();
  await inspect(app.page, picture);
  await app.button('Done').click();
  return secret;
}

for (const [name, look] of Object.entries(LOOKS)) {
  test.describe(name, () => {
    test.use(look);
    test.slow();

    test('someone is invited, joins, forgets their password and gets back in', async ({
      app,
      page,
      install,
      browser,
    }) => {
      await page.goto(`${install.url}/organization/invitations`);
      await expect(page.getByText('None are open')).toBeVisible();
      await app.button('Invite').click();
      await app.field('Email address').fill('ada@example.com');
      await page.getByRole('radio', { name: /^Admin/ }).check();
      await app.field('Your name').fill('Olga');
      await page.getByRole('textbox', { name: 'Organization' }).fill('Tea House');
      await inspect(page, 'invite');
      await app.button('Make link').click();
      const link = await shown(app, 'link', 'invited');
      await expect(page.getByText(/^Admin\. Expires on/)).toBeVisible();
      await inspect(page, 'invitations');
      expect(await install.api('GET', '/me')).toMatchObject({ name: 'Olga' });

      const ada = await visitor(browser, link);
      await expect(ada.title).toHaveText('Join Tea House');
      await expect(ada.field('Your name')).toBeFocused();
      await fillByKeyboard(ada, 'Ada', 'short');
      await expect(ada.page.getByRole('alert')).toContainText('12 to 256');
      await inspect(ada.page, 'invitation');
      await ada.field('Password').fill(PASSWORD);
      await ada.button('Join').click();
      await expect(ada.box).toBeVisible();

      const late = await visitor(browser, link);
      await expect(late.page.getByRole('alert')).toContainText('has been used');
      await inspect(late.page, 'spent');
      await late.page.getByRole('link', { name: 'Go to sign-in' }).click();
      await expect(late.field('Email address')).toBeFocused();
      await fillByKeyboard(late, 'ada@example.com', 'forgotten');
      await expect(late.page.getByRole('alert')).toContainText('is wrong');
      await inspect(late.page, 'sign-in');

      await app.button('Make a password link').click();
      await app.field('Email address').fill('ada@example.com');
      await app.button('Make link').click();
      await late.page.goto(await shown(app, 'link', 'password-link'));
      await late.field('New password').fill('another long one');
      await inspect(late.page, 'reset');
      await late.button('Save and sign in').click();
      await expect(late.box).toBeVisible();
      await expect(ada.title).toHaveText('Sign in to Workstead');
    });

    test('the install’s owner sets a password, and looks after sessions and tokens', async ({
      app,
      page,
      install,
      browser,
    }) => {
      await page.goto(`${install.url}/settings/account`);
      await app.button('Add address').click();
      await page.getByRole('textbox', { name: 'Email address' }).fill('owner@example.com');
      await app.button('Save').click();
      await app.button('Set password').click();
      await app.field('New password').fill(PASSWORD);
      await inspect(page, 'password');
      await app.button('Save').click();
      await expect(app.button('Change password')).toBeVisible();

      const other = await visitor(browser, `${install.url}/agents`);
      await other.field('Email address').fill('owner@example.com');
      await other.field('Password').fill(PASSWORD);
      await other.button('Sign in').click();
      await expect(other.title).toHaveText('Agents');

      await app.button('New token').click();
      await app.field('Name').fill('Nightly');
      await app.button('Make token').click();
      const headers = { Authorization: `Bearer ${await shown(app, 'token', 'token')}` };
      const status = async () => (await fetch(`${install.url}/api/v1/me`, { headers })).status;
      await expect(page.getByText('never used')).toBeVisible();
      expect(await status()).toBe(200);
      await page.reload();
      await expect(page.getByText('last used')).toHaveCount(3);
      await inspect(page, 'account');

      await app.button('Revoke Nightly').click();
      await app.button('Revoke').click();
      await expect(page.getByText('No tokens')).toBeVisible();
      expect(await status()).toBe(401);
      await app.button(/^Sign out Chrome on/).click();
      await expect(other.title).toHaveText('Sign in to Workstead');
    });
  });
}

test('an organization begins with its owner’s invitation, unless that is revoked', async ({
  app,
  page,
  install,
  browser,
}) => {
  await page.goto(`${install.url}/organization/invitations`);
  async function found(name: string, email: string) {
    await app.button('Invite its owner').click();
    await app.field('Name').fill(name);
    await app.field('Its owner’s email address').fill(email);
    await app.button('Make link').click();
    return shown(app, 'link', name);
  }
  const [kept, revoked] = [
    await found('Acme', 'ada@example.com'),
    await found('Other', 'bo@example.com'),
  ];
  await app.button('Revoke bo@example.com').click();
  await expect(page.getByText('bo@example.com')).toHaveCount(0);
  await expect((await visitor(browser, revoked)).page.getByRole('alert')).toContainText('revoked');
  await expect((await visitor(browser, kept)).title).toHaveText('Join Acme');
});

test('a link that lost its code says so', async ({ page, install }) => {
  for (const path of ['/invitation', '/sign-in/reset']) {
    await page.goto(install.url + path);
    await expect(page.getByRole('alert')).toContainText('The link is cut short');
  }
});
