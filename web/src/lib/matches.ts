/** As in the server's search, case, accents and width make no difference. */
const fold = (text: string) =>
  text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .toUpperCase();

/** Cuts a text into stretches, of which those that match a typed word are `found`. */
export function matches(text: string, typed: string): { text: string; found: boolean }[] {
  const letters = Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);
  const folds = letters.map(fold);
  const folded = folds.join('');
  /** For each place in `folded`, the letter that it came from. */
  const origins = folds.flatMap((letter, index) => Array<number>(letter.length).fill(index));

  const found = new Set<number>();
  for (const word of fold(typed).match(/[\p{L}\p{M}\p{N}]+[+#]*/gu) ?? []) {
    for (let at = folded.indexOf(word); at >= 0; at = folded.indexOf(word, at + 1)) {
      // The server finds no word inside another, in scripts that put spaces between them.
      if (/[A-Z\d]/.test(word.charAt(0)) && /[A-Z\d]/.test(folded.charAt(at - 1))) continue;
      for (const index of origins.slice(at, at + word.length)) found.add(index);
    }
  }

  const stretches: ReturnType<typeof matches> = [];
  for (const [index, letter] of letters.entries()) {
    const last = stretches.at(-1);
    if (last?.found === found.has(index)) last.text += letter;
    else stretches.push({ text: letter, found: found.has(index) });
  }
  return stretches;
}
