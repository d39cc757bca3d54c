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
/** Code that reads as words, such as a path or a short command. */
const NAME = /^[\p{L}\p{N}\s./_-]{1,40}$/u;
/** Marks of emphasis that are still open, and emoji. Between digits such a mark is arithmetic. */
const UNSPOKEN = /(?<!\d)[*~]|[*~](?!\d)|`|__|\p{Extended_Pictographic}/gu;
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

function sentencesOf(node: Nodes): string[] {
  return passages(node)
    .map((text) => text.replace(UNSPOKEN, '').replace(/\s+/g, ' '))
    .flatMap((text) => [...segmenter.segment(text)])
    .flatMap(({ segment }) => segment.trim().match(PIECE) ?? [])
    .filter((sentence) => /[\p{L}\p{N}]/u.test(sentence));
}

const parse = (markdown: string) =>
  fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });

/** Gives what is read aloud of one answer, each sentence once. */
export class Sentences {
  private given = 0;
  /** The blocks that are over are not parsed again: their length, and how many sentences they hold. */
  private past = { length: 0, sentences: 0 };

  /** The new sentences of the answer in progress that nothing to come will change. */
  next(draft: string): string[] {
    const rest = draft.slice(this.past.length);
    const lastLine = rest.lastIndexOf('\n') + 1;
    const [closed = ''] = CLOSED.exec(rest.slice(lastLine)) ?? [];
    // Half a list marker would pass for text, and an address would swallow what follows it.
    const line = /\p{L}/u.test(closed) ? closed.replace(/:\/\/\S*$/, '$& ') : '';
    const blocks = parse(rest.slice(0, lastLine) + line + MORE).children.flatMap<Nodes>((block) =>
      block.type === 'list' ? block.children : block,
    );

    const [before, found] = [this.past, [] as string[]];
    for (const block of blocks) {
      const start = rest.lastIndexOf('\n', block.position?.start.offset) + 1;
      if (start < lastLine) {
        this.past = { length: before.length + start, sentences: before.sentences + found.length };
      }
      const all = sentencesOf(block);
      const unfinished = all.findIndex((sentence) => sentence.includes(MORE));
      found.push(...(unfinished < 0 ? all : all.slice(0, unfinished)));
      if (unfinished >= 0) break;
    }
    const news = found.slice(this.given - before.sentences);
    this.given += news.length;
    return news;
  }

  /** What is left once the answer is whole. */
  last(answer: string): string[] {
    return sentencesOf(parse(answer)).slice(this.given);
  }
}
