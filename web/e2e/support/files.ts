import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { App } from './test';

export function layOut(folder: string, files: Record<string, string>): string {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

/** Answers the browser's dialog that a button opens. */
export async function choose(app: App, button: string, path: string) {
  const chooser = app.page.waitForEvent('filechooser');
  await app.button(button).click();
  await (await chooser).setFiles(path);
}
