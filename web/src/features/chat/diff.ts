export type DiffLine =
  { kind: 'gap' } | { kind: 'added' | 'removed' | 'kept'; number: number; text: string };

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;

/** Reads unified hunks. A removed line has its old number, and the others their new one. */
export function parseDiff(diff: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let next: { before: number; after: number } | undefined;
  for (const line of diff.split(/\r?\n/)) {
    const hunk = HUNK.exec(line);
    const text = line.slice(1);
    if (hunk) {
      if (next) lines.push({ kind: 'gap' });
      next = { before: Number(hunk[1]), after: Number(hunk[2]) };
    } else if (next && line.startsWith('+')) {
      lines.push({ kind: 'added', number: next.after++, text });
    } else if (next && line.startsWith('-')) {
      lines.push({ kind: 'removed', number: next.before++, text });
    } else if (next && line.startsWith(' ')) {
      lines.push({ kind: 'kept', number: next.after++, text });
      next.before++;
    }
  }
  return lines;
}
