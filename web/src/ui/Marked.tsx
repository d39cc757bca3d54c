import { matches } from '@/lib/matches';

/** A text with a search's words marked. */
export function Marked({ text, typed }: { text: string; typed: string }) {
  return matches(text, typed).map((stretch, index) =>
    stretch.found ? (
      <mark key={index} className="rounded-xs bg-found font-medium text-ink">
        {stretch.text}
      </mark>
    ) : (
      stretch.text
    ),
  );
}
