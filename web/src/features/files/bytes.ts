import type { Browsed } from '@/api/versions';

/** What each preview is given. */
export interface Shown {
  /** Where the images that it names lie. An asset has none. */
  folder?: Browsed;
  path: string;
  bytes: Uint8Array;
}

/** Few enough to pass as arguments. */
const CHUNK_BYTES = 8192;

/** Text as editors and spreadsheets save it: UTF-16 with a byte-order mark, UTF-8, or Windows-1252. */
export function decode(bytes: Uint8Array): { text: string; encoding: string } {
  const read = (encoding: string, fatal = false) => ({
    text: new TextDecoder(encoding, { fatal }).decode(bytes),
    encoding,
  });
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return read('UTF-16LE');
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return read('UTF-16BE');
  try {
    return read('UTF-8', true);
  } catch {
    return read('Windows-1252');
  }
}

/** A blob's URL would have the app's origin, so an SVG opened from it in a tab could run as the app. */
export function dataUrl(bytes: Uint8Array, type = ''): string {
  let binary = '';
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
    binary += String.fromCharCode(...bytes.subarray(start, start + CHUNK_BYTES));
  }
  return `data:${type};base64,${btoa(binary)}`;
}
