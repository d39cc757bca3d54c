import { matches } from '@/lib/matches';

/** Markdown's bold and code marks, which are noise in a line of results. */
const MARKS = /(?<!\w)\*\*([^\s*][^*]*)\*\*(?!\w)|`+/g;

/** A text with a search's words marked. */
export function Marked({ text, typed }: { text: string; typed: string }) {
  return matches(text.replace(MARKS, '$1'), typed).map((stretch, index) =>
    stretch.found ? (
      <mark key={index} className="rounded-xs bg-found font-medium text-ink">
        {stretch.text}
      </mark>
    ) : (
      stretch.text
    ),
  );
}
