import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';

/**
 * Stands for the rest of an answer, so the sentence that holds it is not over. It is a small
 * letter, since a full stop before one of those ends no sentence.
 */
const MORE = 'ʐ';
/** A line up to a code span or a link that is still open, and so would read as plain text. */
const CLOSED = /^(?:[^`[]|`[^`]+`|\[[^\]]*\](?:\([^)]*\)|(?=[^(])))*/;
/** Code that reads as a word, such as a file's name. */
const NAME = /^[\p{L}\p{N}][\p{L}\p{N}._-]{0,29}$/u;
/** A run of words that is well within what a speech server takes at once. */
const PIECE = /\S.{0,598}(?=\s|$)|\S{1,600}/gu;

const segmenter = new Intl.Segmenter(undefined, { granularity: 'sentence' });

function words(node: Nodes): string {
  switch (node.type) {
    case 'text':
      return node.value;
    case 'inlineCode':
      return NAME.test(node.value) ? node.value : '';
    case 'break':
      return ' ';
    case 'link': {
      // An address that stands for itself is read as its site.
      const text = node.children.map(words).join('');
      return /^https?:\/\/(?:www\.)?([^/]+)/.exec(text)?.[1] ?? text;
    }
    default:
      return 'children' in node ? node.children.map(words).join('') : '';
  }
}

/** Blocks of code, tables, pictures and HTML are left to the screen. */
function passages(node: Nodes): string[] {
  if (node.type === 'paragraph' || node.type === 'heading') {
    const text = words(node);
    // A table's first row is a paragraph until its second has come.
    return text.startsWith('|') ? [] : [text];
  }
  return node.type !== 'table' && 'children' in node ? node.children.flatMap(passages) : [];
}

/** What is read aloud of an answer, sentence by sentence. */
export function sentences(markdown: string): string[] {
  const tree = fromMarkdown(markdown, {
    extensions: [gfm()],
    mdastExtensions: [gfmFromMarkdown()],
  });
  return passages(tree)
    .map((text) => text.replace(/[*`~]|__|\p{Extended_Pictographic}/gu, '').replace(/\s+/g, ' '))
    .flatMap((text) => [...segmenter.segment(text)])
    .flatMap(({ segment }) => segment.trim().match(PIECE) ?? [])
    .filter((sentence) => /[\p{L}\p{N}]/u.test(sentence));
}

/** Those sentences of an answer in progress that nothing to come will change. */
export function finishedSentences(draft: string): string[] {
  const start = draft.lastIndexOf('\n') + 1;
  const [closed = ''] = CLOSED.exec(draft.slice(start)) ?? [];
  // Half a list marker would pass for text, and an address would swallow what follows it.
  const line = /\p{L}/u.test(closed) ? closed.replace(/:\/\/\S*$/, '$& ') : '';
  const all = sentences(draft.slice(0, start) + line + MORE);
  const unfinished = all.findIndex((sentence) => sentence.includes(MORE));
  return unfinished < 0 ? all : all.slice(0, unfinished);
}
