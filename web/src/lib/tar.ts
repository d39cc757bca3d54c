import type { Upload } from './uploads';

const BLOCK = 512;
const encoder = new TextEncoder();

/** One file goes as it is, and anything more as a tar. */
export function asOneFile(files: Upload[]): File {
  const [first] = files;
  return files.length === 1 && first && !first.path.includes('/') ? first.file : tar(files);
}

/** Files as one tar, which refers to their bytes and reads none. */
function tar(files: Upload[]): File {
  const parts = files.flatMap(({ path, file }) => [
    // GNU tar's way to give a name of any length.
    ...entry('L', new Blob([path, '\0'])),
    ...entry('0', file),
  ]);
  return new File([...parts, new Uint8Array(2 * BLOCK)], 'files.tar');
}

function entry(type: string, content: Blob): BlobPart[] {
  const header = new Uint8Array(BLOCK);
  const put = (at: number, text: string) => header.set(encoder.encode(text), at);
  put(0, 'file');
  put(100, '0000644');
  put(124, content.size.toString(8).padStart(11, '0'));
  put(148, ' '.repeat(8));
  put(156, type);
  put(257, 'ustar  ');
  const checksum = header.reduce((sum, byte) => sum + byte);
  put(148, `${checksum.toString(8).padStart(6, '0')}\0`);
  return [header, content, new Uint8Array((BLOCK - (content.size % BLOCK)) % BLOCK)];
}
