import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { type ComponentProps, useMemo } from 'react';
import { bytesQuery, type Stat, statsQuery } from '@/api/browse';
import type { Browsed } from '@/api/versions';
import { linkedFile } from '@/lib/paths';
import { Markdown, Outside, UnloadedImage } from '@/shared/Markdown';
import { Scroller } from '@/ui/Scroller';
import { dataUrl, decode, type Shown } from './bytes';
import { formatOf, imageTypeOf } from './formats';

/** Markdown would take it for a rule and a heading. */
const FRONT_MATTER = /^---\r?\n([\w-]+:.*?)\r?\n---(?:\r?\n|$)/s;

export default function MarkdownView({ folder, path, bytes }: Shown) {
  const { text } = useMemo(() => decode(bytes), [bytes]);
  const among = useMemo(
    () => ({
      a({ href, children }: ComponentProps<'a'>) {
        const file = linkedFile(path, href);
        if (!file) return <Outside href={href}>{children}</Outside>;
        return (
          <Link to="." search={(search) => ({ ...search, file })}>
            {children}
          </Link>
        );
      },
      img({ src, alt }: ComponentProps<'img'>) {
        const file = linkedFile(path, src);
        if (!folder || !file || !imageTypeOf(file)) return <UnloadedImage src={src} alt={alt} />;
        return <NearImage folder={folder} path={file} alt={alt} />;
      },
    }),
    [folder, path],
  );
  return (
    <Scroller label="Preview" className="min-h-0 grow">
      <div className="column py-5 text-base">
        <Markdown text={text.replace(FRONT_MATTER, '````yaml\n$1\n````\n')} among={among} />
      </div>
    </Scroller>
  );
}

function NearImage({ folder, path, alt }: { folder: Browsed; path: string; alt?: string }) {
  // A text may have many images, so they are looked at again with the next change, not polled.
  const stat = useQuery({ ...statsQuery(folder, [path]), refetchInterval: false }).data?.[0];
  const fits = stat?.kind === 'file' && stat.size <= (formatOf(path)?.mostBytes ?? 0);
  return fits ? <LoadedImage folder={folder} stat={stat} alt={alt} /> : <UnloadedImage alt={alt} />;
}

function LoadedImage({ folder, stat, alt }: { folder: Browsed; stat: Stat; alt?: string }) {
  const bytes = useQuery(bytesQuery(folder, stat)).data;
  const src = useMemo(() => bytes && dataUrl(bytes, imageTypeOf(stat.path)), [bytes, stat.path]);
  return src && <img src={src} alt={alt ?? ''} className="inline max-w-full" />;
}
