/** Long enough for the browser to begin a download. */
const DOWNLOAD_URL_MS = 60_000;

/** Has the browser save these bytes. They get no type, so that it never shows or runs them. */
export function download(name: string, bytes: Blob) {
  const href = URL.createObjectURL(new Blob([bytes], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_URL_MS);
}
