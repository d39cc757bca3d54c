import type { Element } from 'hast';
import { ImageOff } from 'lucide-react';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import { memo, type ReactNode } from 'react';
import ReactMarkdown, { type Components, defaultUrlTransform } from 'react-markdown';
import type { Processor } from 'unified';
import { CopyButton } from '@/ui/CopyButton';
import { Scroller } from '@/ui/Scroller';
import { Code } from './Code';

/** Tables, task lists and the like. `remark-gfm` would also bring a writer of Markdown, unused here. */
function readGfm(this: Processor) {
  Object.assign(this.data(), {
    micromarkExtensions: [gfm()],
    fromMarkdownExtensions: [gfmFromMarkdown()],
  });
}

const PLUGINS = [readGfm];
const SAFE_URL = /^(https?:\/\/|mailto:)/i;

/** A file under one of a chat's roots, or a line of one, as in `cart.py:12`. */
const FILE = /^(drive:|library:|project:|[\w-]+\.[\w.]+:\d)/;

/** The library empties an address whose scheme it does not know. */
const keepFiles = (url: string) => (FILE.test(url) ? url : defaultUrlTransform(url));

export function Outside({ href, children }: { href?: string; children?: ReactNode }) {
  if (!href || !SAFE_URL.test(href)) return <span>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

/** Loading an image would let a model send what it has read to any host, so it becomes a link. */
export function UnloadedImage({ src, alt }: { src?: string; alt?: string }) {
  return (
    <Outside href={src}>
      <ImageOff className="mr-1 inline align-[-0.15em]" />
      {alt?.length ? alt : 'Image'}
    </Outside>
  );
}

function CodeBlock({ node }: { node?: Element }) {
  const block = node?.children[0];
  if (block?.type !== 'element') return null;
  const [text] = block.children;
  const code = text?.type === 'text' ? text.value.replace(/\n$/, '') : '';
  const language = String(block.properties.className ?? '').replace('language-', '');
  return (
    <div className="overflow-hidden rounded-lg border bg-sunken">
      <div className="flex items-center justify-between border-b py-0.5 pr-1 pl-3.5 text-xs text-muted">
        <span>{language || 'text'}</span>
        <CopyButton label="Copy code" text={code} />
      </div>
      <Scroller label="Code">
        <pre className="w-max px-3.5 py-3 text-sm">
          <Code code={code} language={language} />
        </pre>
      </Scroller>
    </div>
  );
}

const COMPONENTS: Components = {
  // The page has its own h1.
  h1: 'h2',
  pre: CodeBlock,
  a: Outside,
  img: UnloadedImage,
  input: ({ checked }) => (
    <input type="checkbox" aria-label="Done" checked={checked} disabled className="mr-1" />
  ),
  table: ({ children }) => (
    <Scroller label="Table" className="rounded-lg border">
      <table>{children}</table>
    </Scroller>
  ),
};

interface Props {
  text: string;
  /** For a text that lies among files or servers, and whose links and images may name them. */
  among?: Pick<Components, 'a' | 'img'>;
}

/** A model's text. HTML in it stays text, and nothing that it names is loaded. */
export const Markdown = memo(function Markdown({ text, among }: Props) {
  return (
    <div className="prose">
      <ReactMarkdown
        remarkPlugins={PLUGINS}
        urlTransform={keepFiles}
        components={{ ...COMPONENTS, ...among }}
      >
        {text}
      </ReactMarkdown>
    </div>
  );
});
