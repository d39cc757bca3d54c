import type { Page } from '@playwright/test';
import { centre } from './support/centre';
import { expect, test } from './support/test';

const column = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
const cards = (page: Page, name: string) => column(page, name).getByRole('link');

test('a card moves by mouse, keyboard and menu, and follows the server', async ({
  app,
  page,
  install,
}) => {
  const { id } = await install.api('POST', '/chats', { title: 'Tidy', status: 'backlog' });
  const expectIn = async (name: string, status: string) => {
    await expect(cards(page, name)).toHaveText(['Tidy']);
    await expect(app.button('Move Tidy')).toHaveCount(1);
    await expect.poll(() => install.api('GET', `/chats/${id}`)).toMatchObject({ status });
  };
  await app.link('Board').click();
  await expect(column(page, 'Todo')).toContainText('No cards');

  await cards(page, 'Backlog').hover();
  await page.mouse.down();
  const { x, y } = await centre(column(page, 'Needs review'));
  await page.mouse.move(x, y, { steps: 5 });
  await expect(page.getByText('Over Needs review.')).toBeAttached();
  await page.mouse.up();
  await expectIn('Needs review', 'needs-review');

  await app.button('Drag Tidy').press('Space');
  await expect(page.getByText('Over Needs review.')).toBeAttached();
  await page.keyboard.press('ArrowRight');
  await expect(page.getByText('Over Done.')).toBeAttached();
  await page.keyboard.press('Space');
  await expectIn('Done', 'done');
  await expect(app.button('Drag Tidy')).toBeFocused();

  await app.menu('Move Tidy', 'Cancelled');
  await expectIn('Cancelled', 'cancelled');
  await expect(cards(page, 'Cancelled')).toBeFocused();

  await install.api('PATCH', `/chats/${id}`, { status: 'todo' });
  await expectIn('Todo', 'todo');

  await install.kill();
  await app.menu('Move Tidy', 'Done');
  await expect(page.getByText('Cannot reach the server')).toBeVisible();
  await expect(cards(page, 'Todo')).toHaveText(['Tidy']);
  await app.palette('dark');
  await page.getByRole('option', { name: 'Dark theme' }).click();
  await expect(page.locator('html')).toHaveAttribute('data-theme', 'dark');
});

test.describe('on a phone', () => {
  test.use({ viewport: { width: 375, height: 740 }, hasTouch: true, isMobile: true });

  test('a held card is dragged by touch, and by keys', async ({ app, page, context, install }) => {
    await install.api('POST', '/chats', { title: 'Tidy', status: 'backlog' });
    await app.button('Open sidebar').tap();
    await app.link('Board').tap();
    await cards(page, 'Backlog').waitFor();
    const from = await centre(cards(page, 'Backlog'));
    const screen = await context.newCDPSession(page);
    await screen.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [from] });
    await expect(page.getByText('Over Backlog.')).toBeAttached();
    for (const x of [220, 310]) {
      await screen.send('Input.dispatchTouchEvent', {
        type: 'touchMove',
        touchPoints: [{ ...from, x }],
      });
    }
    await expect(page.getByText('Over Todo.')).toBeAttached();
    await screen.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
    await expect(cards(page, 'Todo')).toHaveText(['Tidy']);

    // The keyboard reaches columns that are out of view too.
    await app.button('Drag Tidy').press('Space');
    for (const name of ['Todo', 'Needs review', 'Done']) {
      await expect(page.getByText(`Over ${name}.`)).toBeAttached();
      await page.keyboard.press('ArrowRight');
    }
    await expect(page.getByText('Over Cancelled.')).toBeAttached();
    await page.keyboard.press('Space');
    await expect(cards(page, 'Cancelled')).toBeInViewport();
  });
});

test('a card made under a filter gets the project, and starts later', async ({
  app,
  page,
  install,
  model,
}) => {
  await install.project({ name: 'Shop', instructions: 'Count in cents.' });
  await install.api('POST', '/chats', { title: 'Elsewhere', status: 'backlog' });
  await app.link('Board').click();
  await app.pick('Project: All projects', 'Shop');
  await expect(page).toHaveURL(/project=shop/);
  await app.button('New card in Backlog').click();
  await app.button('Add card').click();
  await expect(page.getByRole('alert')).toHaveText('Give the card a title or a prompt.');
  await app.field('Prompt').fill('Add up the orders');
  await app.button('Add card').click();
  await expect(cards(page, 'Backlog')).toHaveText(['Add up the orders']);

  await cards(page, 'Backlog').press('Enter');
  await expect(app.box).toHaveValue('Add up the orders');
  await app.button('New chat in Shop').click();
  await expect(app.title).toHaveText('New chat');
  expect(model.requests).toEqual([]);

  await app.link('Board').click();
  await app.button('Group by project').click();
  await page.waitForURL(/grouped/);
  await page.reload();
  await expect(column(page, 'Backlog').getByRole('heading', { level: 3 })).toHaveText([
    'Shop',
    'Home',
  ]);
  await app.button('Start Add up the orders').click();
  await expect(app.button('Start Add up the orders')).toBeHidden();
  await cards(page, 'Backlog').first().click();
  await app.answered('Done.');
  await expect(app.box).toHaveValue('');
  expect(model.sent('user').join()).toContain('Add up the orders');
  expect(model.everything).toContain('Count in cents.');
});

test('statuses are edited, and a long column is paged', async ({ app, page, install }) => {
  for (let n = 1; n <= 31; n++)
    await install.api('POST', '/chats', { title: `Card ${n}`, status: 'done' });
  await app.link('Board').click();
  await expect(cards(page, 'Done')).toHaveCount(30);
  await column(page, 'Done').getByRole('button', { name: 'Show more' }).click();
  await expect(cards(page, 'Done')).toHaveCount(31);

  await app.button('Statuses').click();
  await app.field('Status 1').fill('Ideas');
  await app.button('Remove Done').click();
  await app.button('Add a status').click();
  await page.keyboard.type('Ideas');
  await app.button('Save').click();
  await expect(page.getByRole('alert')).toContainText('Two statuses');
  await app.field('Status 5').fill('Shipped');
  await app.button('Move Shipped up').click();
  await app.button('Save').click();
  await expect(page.getByRole('heading', { level: 2 })).toHaveText([
    'Ideas',
    'Todo',
    'Needs review',
    'Shipped',
    'Cancelled',
  ]);
  await expect(cards(page, 'Todo').first()).toHaveText('Card 31');
});
