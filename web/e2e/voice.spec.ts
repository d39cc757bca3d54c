import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import config from '../playwright.config';
import { inspect } from './support/inspect';
import type { Install } from './support/install';
import { gate, say } from './support/model';
import { studio } from './support/studio';
import { expect, test } from './support/test';

const RECORDING = resolve('e2e/samples/question.wav');
const HEADER_BYTES = 44;

// Each time that the microphone is opened, it plays the recording once.
test.use({
  launchOptions: {
    ...config.use?.launchOptions,
    args: [
      '--use-fake-device-for-media-stream',
      `--use-file-for-fake-audio-capture=${RECORDING}%noloop`,
    ],
  },
});

/** The loudness, every 10 ms, of a 16-bit mono WAV file at 16 kHz. */
function envelope(wav: Buffer): number[] {
  const [end, levels] = [HEADER_BYTES + wav.readUInt32LE(40), [] as number[]];
  for (let start = HEADER_BYTES; start + 1600 <= end; start += 320) {
    const samples = Array.from({ length: 800 }, (_, index) => wav.readInt16LE(start + index * 2));
    levels.push(Math.hypot(...samples));
  }
  return levels;
}

/** How well the rhythm of the recording's words is found in `wav`, from -1 to 1. */
function likeness(wav: Buffer): number {
  const centred = (levels: number[]) => {
    const mean = levels.reduce((sum, level) => sum + level) / levels.length;
    const size = Math.hypot(...levels.map((level) => level - mean));
    return levels.map((level) => (level - mean) / size);
  };
  const [whole, heard] = [envelope(readFileSync(RECORDING)), envelope(wav)];
  const isWord = (level: number) => level > Math.max(...whole) / 10;
  const words = centred(whole.slice(whole.findIndex(isWord), whole.findLastIndex(isWord)));
  const fits = heard.slice(words.length).map((_, shift) => {
    const part = centred(heard.slice(shift, shift + words.length));
    return part.reduce((sum, level, index) => sum + level * (words[index] ?? 0), 0) || 0;
  });
  return Math.max(...fits);
}

/** A silence so long that only an interruption ends it. */
function endless(): Buffer {
  const header = Buffer.from(readFileSync(RECORDING).subarray(0, HEADER_BYTES));
  const bytes = 120 * 32_000;
  header.writeUInt32LE(bytes + HEADER_BYTES - 8, 4);
  header.writeUInt32LE(bytes, 40);
  return Buffer.concat([header, Buffer.alloc(bytes)]);
}

async function speechServer(install: Install, transcripts: string[]) {
  const sent = await studio(install, ({ path, body }) => {
    if (path === '/audio/transcriptions') return { text: transcripts.shift() ?? '' };
    return body.includes('and on') ? endless() : readFileSync(RECORDING);
  });
  const [listening, speaking] = [{ model: 'studio/ear' }, { model: 'studio/mouth' }];
  await install.api('PUT', '/media-models', { listening, speaking, voice: 'john' });
  return {
    recordings: () => sent('/audio/transcriptions').map((it) => it.subarray(it.indexOf('RIFF'))),
    spoken: () =>
      sent('/audio/speech').map((it) => JSON.parse(String(it)) as Record<string, string>),
  };
}

test('a linked agent hears a question, answers as it streams, and is interrupted', async ({
  app,
  page,
  context,
  install,
  model,
}) => {
  await context.grantPermissions(['microphone']);
  const speech = await speechServer(install, ['What is the weather?', '[cough]', 'And tomorrow?']);
  const ada = await install.api('POST', '/agents', { name: 'Ada', avatar: '🦊' });
  const project = await install.project({ name: 'Trip' });
  await install.api('PUT', `/projects/${project.id}/agent`, { agent: ada.id });
  await page.goto(`${install.url}/agents/ada`);
  await app.menu('Agent actions', 'Edit');
  await app.field('Voice').fill('cori');
  await app.button('Save').click();
  await expect(page.getByRole('dialog')).toBeHidden();

  const chat = await install.api('POST', '/chats', { projectId: project.id });
  await page.goto(`${install.url}/chats/${chat.id}`);
  const [rest, never] = [gate(), gate()];
  model.play(
    [
      say('It is **sunny**. Run'),
      rest.closed,
      say(' this:\n\n```sh\ncurl weather\n```\n\nIt goes on and on. And'),
      never.closed,
    ],
    [say('Rain, on and on. More'), never.closed],
  );
  const panel = page.getByRole('region', { name: 'Voice mode' });
  await app.button('Voice mode').click();
  await expect(panel.getByRole('img', { name: 'Ada' })).toHaveText('🦊');
  await expect(app.messages).toContainText('What is the weather?');
  const [recording = Buffer.alloc(0)] = speech.recordings();
  expect([recording.readUInt16LE(22), recording.readUInt32LE(24)]).toEqual([1, 16_000]);
  expect(likeness(recording)).toBeGreaterThan(0.7);

  // The first sentence is spoken while the model is still held.
  await expect
    .poll(speech.spoken)
    .toEqual([{ model: 'mouth', input: 'It is sunny.', voice: 'cori', response_format: 'wav' }]);
  expect(model.sent('user').at(-1)).toContain('What is the weather?');
  rest.open();
  await expect(panel).toContainText('SpeakingIt goes on and on.');
  await inspect(page, 'speaking');

  const speakAgain = async () => {
    await app.button('Mute').click();
    await app.button('Unmute').click();
  };
  await speakAgain();
  await expect.poll(speech.recordings).toHaveLength(2);
  await expect(panel).toContainText('SpeakingIt goes on and on.');
  expect(model.requests).toHaveLength(1);

  await speakAgain();
  await expect(panel).toContainText('SpeakingRain, on and on.');
  expect(model.sent('user').at(-1)).toContain('And tomorrow?');
  await page.keyboard.press('Escape');
  await expect(panel).toContainText('Listening');
  expect(speech.spoken().map(({ input }) => input)).toEqual([
    'It is sunny.',
    'Run this:',
    'It goes on and on.',
    'Rain, on and on.',
  ]);

  await app.button('Mute').click();
  await page.setViewportSize({ width: 375, height: 760 });
  await page.emulateMedia({ colorScheme: 'dark' });
  await expect(panel).toContainText('Muted');
  await inspect(page, 'muted-on-a-phone');
  await app.button('End voice mode').click();
  await expect(app.box).toBeFocused();
});

test('voice mode says what it lacks', async ({ app, page, install }) => {
  await app.button('Voice mode').click();
  await expect(page.getByRole('note')).toContainText('needs a model for listening');
  await inspect(page, 'no-models');

  await speechServer(install, []);
  await page.reload();
  await app.button('Voice mode').click();
  await expect(page.getByRole('alert')).toContainText('The microphone was refused.');
  await expect(page.getByText('Nothing is heard.')).toBeVisible();
  await inspect(page, 'refused');

  await page.evaluate(() => Object.defineProperty(window, 'isSecureContext', { value: false }));
  await app.button('Try again').click();
  await expect(page.getByRole('alert')).toContainText('only to a secure page');
});
