import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { choose, layOut } from './support/files';
import { inspect } from './support/inspect';
import { call, say } from './support/model';
import { expect, test } from './support/test';

test('the instructions are AGENTS.md, and a stale save loses nothing', async ({
  app,
  page,
  install,
}) => {
  const file = join((await install.project({ name: 'Work' })).path, 'AGENTS.md');
  const editor = app.field('AGENTS.md');
  await page.goto(`${install.url}/projects/work/instructions`);
  await app.save('AGENTS.md', 'One');
  expect(readFileSync(file, 'utf8')).toBe('One');

  await editor.fill('Mine');
  writeFileSync(file, 'Theirs');
  await page.reload();
  await expect(editor).toHaveValue('Mine');
  await editor.press('Control+s');
  await app.button('Load the new version').click();
  await expect(editor).toHaveValue('Theirs');
  await expect(app.field('Your text')).toHaveText('Mine');
  expect(readFileSync(file, 'utf8')).toBe('Theirs');

  await editor.fill('Theirs and mine');
  writeFileSync(file, 'Theirs again');
  await app.button('Save').click();
  await app.button('Save anyway').click();
  await expect(page.getByText('Saved', { exact: true })).toBeVisible();
  expect(readFileSync(file, 'utf8')).toBe('Theirs and mine');

  await app.save('AGENTS.md', '');
  expect(existsSync(file)).toBe(false);

  writeFileSync(file, Buffer.from('\ufeffCafé\r\nau lait', 'utf16le'));
  await page.reload();
  await expect(editor).toHaveValue('Café\nau lait');

  writeFileSync(file, Buffer.from([0x89, 0x50, 0, 0, 0xff, 0xfe, 0xc3]));
  await page.reload();
  await app.button('Replace it').click();
  await app.save('AGENTS.md', 'Text again');
  expect(readFileSync(file, 'utf8')).toBe('Text again');
});

test('/reload brings in new instructions, and /new and /clear stay in the project', async ({
  app,
  page,
  install,
  model,
}) => {
  const { path } = await install.project({ name: 'Work', instructions: 'Answer in Welsh.' });
  await app.button('New chat in Work').click();
  await expect(app.button('Project: Work')).toBeVisible();
  await app.ask(model, 'One');
  writeFileSync(join(path, 'AGENTS.md'), 'Answer in Basque.');
  await app.ask(model, '/usr is a folder');
  expect(model.everything).not.toContain('Basque');
  await expect(app.button('Reload')).toBeVisible();

  await app.box.fill('/');
  await expect(page.getByRole('option')).toHaveCount(3);
  await app.box.press('ArrowUp');
  await app.box.press('Enter');
  await expect(app.button('Reload')).toBeHidden();
  await app.ask(model, 'Three');
  expect(model.sent('system').join()).toContain('Answer in Basque.');

  for (const command of ['/new', '/clear']) {
    await app.send(command);
    await expect(app.button('Project: Work')).toBeVisible();
    await app.ask(model, 'Afresh');
    expect(model.sent('assistant')).toEqual([]);
  }
  await expect(app.folder('Work').getByRole('listitem')).toHaveCount(3);
  expect(model.requests).toHaveLength(5);
});

test('the Context panel shows what is sent, and what was cut from the notes', async ({
  app,
  page,
  install,
  model,
}) => {
  await install.project({ name: 'Work', instructions: 'Answer in Welsh.' });
  await page.goto(`${install.url}/projects/work/notes`);
  const cap = Number(await page.getByRole('meter').getAttribute('aria-valuemax'));
  await app.save('MEMORY.md', `Launch on Friday.\n${'.'.repeat(cap)}The very end.`);
  await expect(page.getByText('The rest is cut')).toBeVisible();

  await app.button('New chat here').click();
  await app.ask(model, 'Hello');
  expect(model.everything).toContain('Launch on Friday.');
  expect(model.everything).not.toContain('The very end.');

  await app.button('Context').click();
  await page.waitForURL(/panel=context/);
  await page.reload();
  const pieces = app.field('System prompt').locator('details');
  await expect(pieces.filter({ hasText: 'Launch on Friday.' }).locator('.text-warn')).toBeVisible();
  const instructions = pieces.filter({ hasText: 'Answer in Welsh.' });
  await instructions.locator('summary', { hasText: 'AGENTS.md' }).click();
  await expect(instructions.getByText('Answer in Welsh.')).toBeVisible();
  for (const shown of await pieces.locator('pre').allTextContents()) {
    expect(model.sent('system').join()).toContain(shown);
  }

  await install.api('PUT', '/projects/work/notes', { text: 'Launch on Monday.' });
  await expect(app.field('Goes with the next message')).toContainText('Launch on Monday.');
  await app.ask(model, 'When?');
  expect(model.sent('user').join()).toContain('Launch on Monday.');
  await expect(app.field('Sent since, as updates')).toContainText('Launch on Monday.');
});

test('assets are dropped as a folder, replaced, downloaded, removed and read', async ({
  app,
  page,
  context,
  install,
  model,
}) => {
  const files = { 'brief/Résumé #1.txt': 'Ten years of Rust.', 'brief/data/a.csv': 'a,b' };
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(install.root, path)), { recursive: true });
    writeFileSync(join(install.root, path), content);
  }
  await install.project({ name: 'Work' });
  await page.goto(`${install.url}/projects/work/assets`);
  await page.getByText('No assets yet').waitFor();

  const browser = await context.newCDPSession(page);
  const drop = async () => {
    const data = { items: [], files: [join(install.root, 'brief')], dragOperationsMask: 1 };
    for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
      await browser.send('Input.dispatchDragEvent', { type, x: 700, y: 400, data });
    }
  };
  await drop();
  await expect(app.field('Files').getByRole('listitem')).toHaveCount(2);
  writeFileSync(join(install.root, 'brief/data/a.csv'), 'a,b,c');
  await drop();
  await app.button('Replace').click();
  await expect(app.field('Files')).toContainText('5 B');

  await app.button('Remove brief/data/a.csv').click();
  await expect(app.field('Files').getByRole('listitem')).toHaveCount(1);
  await app.button('Undo').click();
  const download = page.waitForEvent('download');
  await app.button('Download brief/data/a.csv').click();
  expect(await text(await (await download).createReadStream())).toBe('a,b,c');

  await app.button('New chat here').click();
  const from = 'project:/assets/brief/Résumé #1.txt';
  model.play(
    [call('copy', { from, to: 'cv.txt' })],
    [call('read', { path: 'cv.txt' })],
    [say('Read.')],
  );
  await app.send('Read it');
  await app.answered('Read.');
  expect(model.sent('system').join()).toContain('brief/Résumé #1.txt');
  expect(model.sent('tool').at(-1)).toContain('Ten years of Rust.');
  await expect(app.button(`Copied ${from} → cv.txt 1 file changed`)).toBeVisible();
});

/** A PDF of one page that holds no text, as a scan does. */
function scan(): string {
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    '<</Type/Pages/Kids[3 0 R]/Count 1>>',
    '<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]>>',
  ];
  let pdf = '%PDF-1.4\n';
  let table = 'xref\n0 4\n0000000000 65535 f \n';
  for (const [index, object] of objects.entries()) {
    table += `${String(pdf.length).padStart(10, '0')} 00000 n \n`;
    pdf += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  return `${pdf}${table}trailer\n<</Size 4/Root 1 0 R>>\nstartxref\n${pdf.length}\n%%EOF\n`;
}

test('an answer’s links open assets and files of the folder', async ({
  app,
  page,
  install,
  model,
}) => {
  const { path } = await install.project({ name: 'Work' });
  writeFileSync(join(path, 'cart.py'), 'total = 1');
  await page.goto(`${install.url}/projects/work/assets`);
  const files = { 'a paper.pdf': scan(), 'notes.txt': 'Trees cool streets.', 'data.bin': 'a\0b' };
  const folder = layOut(join(install.root, 'papers'), files);
  await choose(app, 'Add a folder', folder);
  await expect(app.field('Files').getByRole('listitem')).toHaveCount(3);
  await page.getByRole('link', { name: 'notes.txt' }).click();
  await expect(app.field('Preview')).toHaveText('Trees cool streets.');
  await app.button('Close the file').click();
  await page.getByRole('link', { name: 'data.bin' }).click();
  await expect(page.getByText('It is not text')).toBeVisible();

  await app.button('New chat here').click();
  await app.button('Project: Work').waitFor();
  model.play([
    say('See [the code](cart.py:1) and [the paper](<project:/assets/papers/a paper.pdf>).'),
  ]);
  await app.send('Where is it said?');
  await app.answered('the paper');
  await app.answers.getByRole('link', { name: 'the code' }).click();
  await expect(page.getByRole('textbox', { name: /^Text of/ })).toHaveText('total = 1');
  await app.answers.getByRole('link', { name: 'the paper' }).click();
  await expect(app.field('Page 1').locator('canvas')).toBeVisible();
  await inspect(page, 'asset');
});

test('a scanned PDF that the model was shown is a chip', async ({ app, page, install, model }) => {
  const { path } = await install.project({ name: 'Work' });
  writeFileSync(join(path, 'scan.pdf'), scan());
  await app.button('New chat in Work').click();
  await app.button('Project: Work').waitFor();
  model.play([call('read', { path: 'scan.pdf' })]);
  await app.send('Read it');
  await app.answered('Done.');

  await app.button('Read scan.pdf').click();
  const download = page.waitForEvent('download');
  await app.button(/^scan\.pdf/).click();
  const bytes = await buffer(await (await download).createReadStream());
  expect(bytes.toString()).toMatch(/^%PDF/);
  expect(model.everything).toContain(bytes.toString('base64'));
});
