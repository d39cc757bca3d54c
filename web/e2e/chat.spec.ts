import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { call, gate, say } from './support/model';
import { expect, test } from './support/test';

const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

test('New reuses an empty chat, and the first line names it', async ({ app }) => {
  const first = app.chatId;
  await app.link('Projects').click();
  await app.button('New').click();
  await expect(app.title).toHaveText('New chat');
  await expect.poll(() => app.chatId).toBe(first);
  await expect(app.box).toBeFocused();
  await app.button('New').click();
  await expect(app.box).toBeFocused();

  await app.send('Plan the launch\nwith details');
  await expect(app.title).toHaveText('Plan the launch');
  await app.button('New').click();
  await expect(app.title).toHaveText('New chat');
  await expect(app.box).toBeFocused();
  await expect(app.sidebar.getByRole('listitem')).toHaveText(['New chat', 'Plan the launch']);
});

test('a chat is renamed, deleted, and brought back by Undo or from the trash', async ({ app }) => {
  await app.send('Hello');
  await app.answered('Done.');
  await app.chatAction('Rename');
  await expect(app.field('Title')).toBeFocused();
  await app.field('Title').fill('Greetings');
  await app.field('Title').press('Enter');
  await expect(app.link('Greetings')).toBeVisible();

  await app.chatAction('Delete');
  await expect(app.link('Greetings')).toBeHidden();
  await app.button('Undo').click();
  await expect(app.title).toHaveText('Greetings');
  await app.answered('Done.');

  await app.chatAction('Delete');
  await expect(app.title).toHaveText('New chat');
  await app.link('Settings').click();
  await app.tab('Trash').click();
  await app.button('Restore Greetings').click();
  await expect(app.link('Greetings')).toBeVisible();
});

test('a command shows its output as it runs, and a message waits for the next step', async ({
  app,
  page,
  install,
  model,
}) => {
  const project = await install.project({ name: 'Work' });
  await app.button('New chat in Work').click();
  await expect(page.getByText('What should we do in Work?')).toBeVisible();
  model.play([
    call('bash', { command: 'echo step-$((6*7)); until [ -e go ]; do sleep 0.05; done' }),
  ]);
  await app.send('Build it');
  await expect(app.field('Output')).toContainText('step-42');
  await expect(app.sidebar.getByRole('img', { name: 'Running' })).toBeVisible();

  await app.send('And tidy up');
  await expect(app.field('Queued messages')).toContainText('And tidy up');
  await expect(app.field('Output')).toContainText('step-42');
  writeFileSync(join(project.path, 'go'), '');
  await app.answered('Done.');
  expect(model.requests).toHaveLength(2);
  expect(model.sent('user').at(-1)).toContain('And tidy up');
  await expect(app.field('Queued messages')).toBeHidden();
  await expect(app.field('Your message')).toHaveText(['Build it', 'And tidy up']);
  await expect(app.sidebar.getByRole('img', { name: 'Running' })).toBeHidden();
});

test('a stopped command is marked, and Retry goes on from there', async ({ app, model }) => {
  model.play([call('bash', { command: 'echo waiting; sleep 600' })]);
  await app.send('Wait');
  await expect(app.field('Output')).toContainText('waiting');
  await app.button('Stop').click();
  await expect(app.button(/^Run echo.*Stopped$/)).toBeVisible();
  await app.button('Retry').click();
  await app.answered('Done.');
  expect(model.sent('tool')).toHaveLength(1);
});

test('Retry answers afresh, and an edited message replaces what followed', async ({
  app,
  page,
  model,
}) => {
  model.play([say('Red.')], [say('Green.')], [say('Blue.')], [say('Pear.')]);
  await app.send('Name a colour');
  await app.answered('Red.');
  await app.send('Another');
  await app.answered('Green.');
  await app.button('Retry').click();
  await app.answered('Blue.');
  await expect(app.answers).toHaveText(['Red.', 'Blue.']);
  expect(model.sent('assistant')).toEqual(['Red.']);

  await app.button('Edit message').first().click();
  await app.field('Edited message').fill('Name a fruit');
  await app.button('Resend').click();
  await app.answered('Pear.');
  expect(model.sent('assistant')).toEqual([]);
  expect(model.sent('user').join()).not.toMatch(/colour|Another/);
  await page.reload();
  await expect(app.messages.getByRole('article')).toHaveText(['Name a fruit', 'Pear.']);
});

test('retries, failures and compaction are shown', async ({ app, page, model }) => {
  model.play({ status: 503, message: 'Overloaded' }, { status: 401, message: 'Incorrect API key' });
  await app.send('Hello');
  await expect(app.messages).toContainText(/Attempt 2 of \d/);
  await expect(page.getByRole('alert')).toContainText(/key/i);
  await app.button('Retry').click();
  await app.answered('Done.');

  model.play({ status: 400, message: "This model's maximum context length is 8192 tokens." }, [
    say('Shorter.'),
  ]);
  await app.send('More');
  await app.answered('Shorter.');
  await app.button('Earlier messages were summarized').click();
  await expect(app.messages).toContainText('The story so far.');
  expect(model.sent('user').join()).toContain('The story so far.');
});

test('the model changes in mid-chat, by search or by name', async ({ app, page, model }) => {
  for (const [index, name] of ['large', 'unlisted-9'].entries()) {
    await app.button(/^Model/).click();
    await expect(page.getByRole('option', { name: 'small' }).first()).toBeVisible();
    await page.getByRole('combobox').fill(name.replace('large', 'lar'));
    await page.keyboard.press('Enter');
    await expect(app.button(`Model: ${name}`)).toBeVisible();
    model.play([say(`Answer ${index}`)]);
    await app.send('Hello');
    await app.answered(`Answer ${index}`);
  }
  expect(model.requests.map((request) => request.model)).toEqual(['large', 'unlisted-9']);
});

test('files are picked, pasted and dropped, and survive a reload with the text', async ({
  app,
  page,
  model,
}) => {
  const chooser = page.waitForEvent('filechooser');
  await app.button('Attach files').click();
  await (
    await chooser
  ).setFiles({ name: 'dot.png', mimeType: 'image/png', buffer: Buffer.from(PIXEL, 'base64') });
  await app.box.evaluate((box) => {
    const holding = (name: string, content: BlobPart) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([content], name));
      return transfer;
    };
    const drop = (dataTransfer: DataTransfer) =>
      box.dispatchEvent(new DragEvent('drop', { bubbles: true, dataTransfer }));
    box.dispatchEvent(
      new ClipboardEvent('paste', { bubbles: true, clipboardData: holding('pasted.txt', 'one') }),
    );
    drop(holding('dropped & kept.txt', 'two'));
    drop(holding('unwanted.txt', 'three'));
    drop(holding('huge.bin', new Uint8Array(26 * 1024 * 1024)));
  });
  await expect(page.getByText('huge.bin is over 25 MB')).toBeVisible();
  await app.button('Remove unwanted.txt').click();
  await expect(app.button(/^Remove/)).toHaveCount(3);
  await app.box.fill('Look at these');

  await page.reload();
  await expect(app.box).toHaveValue('Look at these');
  await app.button('Send').click();
  await app.answered('Done.');
  const sent = JSON.stringify(model.requests);
  for (const part of [PIXEL, 'pasted.txt', 'dropped & kept.txt']) expect(sent).toContain(part);
  expect(sent).not.toContain('unwanted');
  await expect(app.field('Attachments')).toBeHidden();
  await expect(page.getByAltText('dot.png')).toHaveJSProperty('naturalWidth', 1);

  const download = page.waitForEvent('download');
  await app.button(/^pasted\.txt/).click();
  expect(await text(await (await download).createReadStream())).toBe('one');
});

test('the palette finds a chat and sets the theme, by keyboard alone', async ({
  app,
  page,
  model,
}) => {
  const { closed, open } = gate();
  model.play([closed, say('Here it is.')]);
  await app.send('Quarterly figures');
  await expect(app.title).toHaveText('Quarterly figures');
  const run = async (words: string, option: string) => {
    await app.palette(words);
    await expect(page.getByRole('option', { selected: true })).toContainText(option);
    await page.keyboard.press('Enter');
  };

  await run('settings', 'Settings');
  await expect(app.title).toHaveText('Settings');
  await run('home files', 'Home files');
  await expect(page.getByRole('link', { name: /^SOUL/ })).toBeVisible();
  open();
  await run('fig quart', 'Quarterly figures');
  await app.answered('Here it is.');
  await expect(app.box).toBeFocused();
  await run('context', 'Context of this chat');
  await app.button('Close the panel').press('Enter');
  await expect(app.button('Context')).toBeFocused();
  await run('dark', 'Dark theme');
  await expect(app.button('Context')).toBeFocused();
  await page.reload();
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark');
});
