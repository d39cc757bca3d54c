import { useQuery } from '@tanstack/react-query';
import { lazy, useMemo } from 'react';
import { bytesQuery, type Stat } from '@/api/browse';
import { folderText } from '@/api/documents';
import { type Browsed, isVersioned } from '@/api/versions';
import { formatBytes } from '@/lib/format';
import { SitePreview } from '@/shared/SitePreview';
import { useUnsaved } from '@/shared/useEditor';
import { Loaded } from '@/ui/States';
import { Footnote } from './Footnote';
import type { Format } from './formats';
import { ImageView } from './ImageView';
import { Unshown } from './Unshown';

export const VIEWS = {
  image: ImageView,
  markdown: lazy(() => import('./MarkdownView')),
  table: lazy(() => import('./TableView')),
  pdf: lazy(() => import('./PdfView')),
};

export function Preview({ folder, stat, format }: { folder: Browsed; stat: Stat; format: Format }) {
  if (format.view === 'site')
    return !isVersioned(folder) && <SitePreview folder={folder} path={stat.path} />;
  if (stat.size > format.mostBytes) return <TooLarge mostBytes={format.mostBytes} />;
  return <OfBytes folder={folder} stat={stat} view={format.view} />;
}

export function TooLarge({ mostBytes }: Pick<Format, 'mostBytes'>) {
  return <Unshown why={`It is over ${formatBytes(mostBytes)}, too large to preview.`} />;
}

/** Unsaved edits are shown in place of the file. */
function OfBytes({
  folder,
  stat,
  view,
}: {
  folder: Browsed;
  stat: Stat;
  view: keyof typeof VIEWS;
}) {
  const View = VIEWS[view];
  const query = useQuery(bytesQuery(folder, stat));
  const edit = useUnsaved(folderText(folder.id, stat.path));
  const edited = useMemo(() => edit && new TextEncoder().encode(edit.text), [edit]);
  return (
    <>
      <Loaded query={query}>
        {(bytes) => <View folder={folder} path={stat.path} bytes={edited ?? bytes} />}
      </Loaded>
      {edit && <Footnote>This shows your edits, which are not saved yet.</Footnote>}
    </>
  );
}
