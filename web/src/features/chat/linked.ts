import { fileUnder, linkedFile } from '@/lib/paths';

/** Where a chat works. */
interface Place {
  /** The working folder's full path, for those who may know it. */
  path?: string | null;
  isDrive?: boolean;
}

interface Linked {
  root: 'library' | 'assets' | 'drive' | 'folder';
  file: string;
}

const LINE = /(:\d+)+$/;

/** The file that a link in an answer names, as the agent's tools would read it. */
export function linkedIn({ path, isDrive }: Place, href: string): Linked | undefined {
  const address = href.replace(LINE, '');
  const under = (root: string) => fileUnder(root, address);
  // `$ASSETS` also holds attachments, which no page lists, and `..` may leave the folder.
  const isRelative = !/^([/$~]|\.\.\/)/.test(address);
  const own =
    isDrive || isRelative ? linkedFile('', address) : path && under(encodeURI(`${path}/`));
  const candidates = [
    ['library', under('library:')],
    ['assets', under('project:/assets/') ?? under('project:assets/')],
    [isDrive ? 'folder' : 'drive', under('drive:')],
    ['folder', own],
  ] as const;
  const [root, file] = candidates.find(([, file]) => file) ?? [];
  return root && file ? { root, file } : undefined;
}
