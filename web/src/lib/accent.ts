/** A project's colour, which may be empty, and how strongly it is shown. */
export interface Accent {
  color: string;
  accent: 'subtle' | 'prominent';
}

/** Props that give an element the `--mark` and `--wash` of a colour, and tint it if that is prominent. */
export function accented(of: Accent | undefined) {
  if (!of?.color) return {};
  return { 'data-accent': of.accent, style: { '--project': of.color } as Record<string, string> };
}

/** The same, never with the tint. */
export const marked = (color: string) => accented({ color, accent: 'subtle' });
