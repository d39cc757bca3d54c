/** Paths inside a folder: names joined by `/`. The empty path is the folder itself. */

export const nameOf = (path: string) => path.slice(path.lastIndexOf('/') + 1);

export const parentOf = (path: string) => path.slice(0, Math.max(path.lastIndexOf('/'), 0));

export const joined = (folder: string, name: string) => (folder ? `${folder}/${name}` : name);

/** In lower case, and empty if there is none. */
export const extensionOf = (path: string) => /\.([^./]+)$/.exec(path)?.[1]?.toLowerCase() ?? '';

/** Whether `path` is `folder` or lies in it. */
export const isWithin = (path: string, folder: string) => `${path}/`.startsWith(`${folder}/`);

/** The folders that lead to a path, outermost first. */
export function ancestorsOf(path: string): string[] {
  const parent = parentOf(path);
  return parent ? [...ancestorsOf(parent), parent] : [];
}

/** The file that an address in the text at `path` names, if it names one. */
export function linkedFile(path: string, address = ''): string | undefined {
  if (/^([a-z][\w+.-]*:|\/\/|#|$)/i.test(address)) return undefined;
  const base = parentOf(path).split('/').map(encodeURIComponent).join('/');
  try {
    return decodeURIComponent(new URL(address, `file:///${base && `${base}/`}`).pathname.slice(1));
  } catch {
    return undefined;
  }
}

/** The file that an address names under a root, such as `library:/plan.md` under `library:`. */
export function fileUnder(root: string, address = '') {
  if (!address.startsWith(root)) return undefined;
  return linkedFile('', address.slice(root.length).replace(/^\/*/, '/'));
}
