import { useQuery } from '@tanstack/react-query';
import { Download as DownloadIcon, FileQuestion } from 'lucide-react';
import { Suspense, useMemo } from 'react';
import { type FileStore, readFile, storedBytesQuery } from '@/api/files';
import type { FileEntry } from '@/api/types';
import { download } from '@/lib/download';
import { nameOf } from '@/lib/paths';
import { useAction } from '@/shared/useAction';
import { IconButton } from '@/ui/Button';
import { Scroller } from '@/ui/Scroller';
import { Empty, Loaded, Loading } from '@/ui/States';
import { decode, type Shown } from './bytes';
import { FileFrame } from './FileFrame';
import { formatOf } from './formats';
import { TooLarge, VIEWS } from './Preview';
import { Download, Unshown } from './Unshown';

const MOST_TEXT_BYTES = 1024 * 1024;

interface Props {
  store: FileStore;
  path: string;
  /** Absent if no asset has that path. */
  entry?: FileEntry;
}

/** An asset, to read. It is changed by uploading another. */
export function AssetView({ store, path, entry }: Props) {
  const save = useAction(async () => download(nameOf(path), await readFile(store, path)));
  return (
    <FileFrame
      path={path}
      bar={
        entry && (
          <IconButton
            icon={DownloadIcon}
            label={`Download ${path}`}
            className="ml-auto"
            onClick={() => save.mutate()}
          />
        )
      }
    >
      <Download value={() => save.mutate()}>
        {entry ? (
          <Content store={store} entry={entry} />
        ) : (
          <Empty icon={FileQuestion} title="There is no such asset">
            If it was removed, it waits in the trash, in Settings.
          </Empty>
        )}
      </Download>
    </FileFrame>
  );
}

function Content({ store, entry }: { store: FileStore; entry: FileEntry }) {
  const format = formatOf(entry.path);
  // A page is previewed by serving its folder, and assets are never served.
  const { View, mostBytes } =
    format && format.view !== 'site'
      ? { View: VIEWS[format.view], mostBytes: format.mostBytes }
      : { View: Text, mostBytes: MOST_TEXT_BYTES };
  const fits = entry.size <= mostBytes;
  const query = useQuery({ ...storedBytesQuery(store, entry), enabled: fits });
  if (!fits) return <TooLarge mostBytes={mostBytes} />;
  return (
    <Suspense fallback={<Loading />}>
      <Loaded query={query}>{(bytes) => <View path={entry.path} bytes={bytes} />}</Loaded>
    </Suspense>
  );
}

function Text({ bytes }: Shown) {
  const { text } = useMemo(() => decode(bytes), [bytes]);
  if (text.includes('\0')) return <Unshown why="It is not text, and its kind has no preview." />;
  return (
    <Scroller label="Preview" className="min-h-0 grow">
      <pre className="p-4 wrap-anywhere whitespace-pre-wrap">{text}</pre>
    </Scroller>
  );
}
