import { useQuery } from '@tanstack/react-query';
import { FileQuestion, History as HistoryIcon } from 'lucide-react';
import { Suspense, useState } from 'react';
import { type Stat, statsQuery } from '@/api/browse';
import { folderText } from '@/api/documents';
import { type Browsed, isVersioned } from '@/api/versions';
import { useUnsaved } from '@/shared/useEditor';
import { Button, IconButton } from '@/ui/Button';
import { Menu } from '@/ui/Menu';
import { Empty, Loaded, Loading } from '@/ui/States';
import { FileFrame } from './FileFrame';
import { formatOf } from './formats';
import { History } from './History';
import { JustChanged } from './JustChanged';
import { Pin } from './Pin';
import { Preview } from './Preview';
import { Source } from './Source';
import { Download } from './Unshown';
import type { EntryActions } from './useEntryActions';
import { useOpenFile } from './useOpenFile';

type Mode = 'Preview' | 'Source';

interface Props {
  folder: Browsed;
  path: string;
  actions: EntryActions;
}

export function FileView({ folder, path, actions }: Props) {
  const { open } = useOpenFile();
  const query = useQuery(statsQuery(folder, [path]));
  const stat = query.data?.[0];
  const known = formatOf(path);
  // A page is previewed by serving its folder, and the drive and a Library have none.
  const format = known?.view === 'site' && isVersioned(folder) ? undefined : known;
  const [showsHistory, showHistory] = useState(false);
  const isUnsaved = !!useUnsaved(folderText(folder.id, path));
  const [mode, setMode] = useState<Mode>();
  // It is chosen once, so that a save does not take the editor away.
  if (!mode && query.data) {
    const hasSource = !format || (format.isText && (isUnsaved || stat?.size === 0));
    setMode(hasSource ? 'Source' : 'Preview');
  }

  function body() {
    if (isVersioned(folder) && (showsHistory || !(stat ?? isUnsaved)))
      return <History folder={folder} path={path} stat={stat} />;
    if (stat?.kind !== 'file' && !isUnsaved) return <NoFile stat={stat} onClose={() => open()} />;
    if (stat && format && mode === 'Preview')
      return <Preview folder={folder} stat={stat} format={format} />;
    return <Source folder={folder} path={path} stat={stat} />;
  }

  const bar = (
    <>
      <Pin folder={folder} path={path} />
      {stat?.isRecent && <JustChanged />}
      <span className="grow" />
      {stat && format?.isText && (
        <div role="group" aria-label="View" className="flex shrink-0 rounded-lg bg-tint p-0.5">
          {(['Preview', 'Source'] as const).map((choice) => (
            <button
              key={choice}
              type="button"
              aria-pressed={choice === mode && !showsHistory}
              onClick={() => {
                setMode(choice);
                showHistory(false);
              }}
              className="h-6 rounded-md px-2 text-xs font-medium text-muted hover:text-ink aria-pressed:bg-raised aria-pressed:text-ink aria-pressed:shadow-card pointer-coarse:h-8"
            >
              {choice}
            </button>
          ))}
        </div>
      )}
      {isVersioned(folder) && stat?.kind === 'file' && (
        <IconButton
          icon={HistoryIcon}
          label="History"
          aria-pressed={showsHistory}
          className="aria-pressed:bg-tint aria-pressed:text-ink"
          onClick={() => showHistory(!showsHistory)}
        />
      )}
      {query.data && (
        <Menu label="File actions" items={actions.menu({ path, kind: stat?.kind ?? 'link' })} />
      )}
    </>
  );
  return (
    <FileFrame path={path} bar={bar}>
      <Download value={() => actions.download({ path, kind: 'file' })}>
        <Suspense fallback={<Loading />}>
          <Loaded query={query}>{body}</Loaded>
        </Suspense>
      </Download>
    </FileFrame>
  );
}

function NoFile({ stat, onClose }: { stat?: Stat; onClose: () => void }) {
  return (
    <Empty
      icon={FileQuestion}
      title="There is no file to show"
      action={<Button onClick={onClose}>Back to the files</Button>}
    >
      {stat
        ? 'This is a folder, a pipe, a socket or a device.'
        : 'It was moved or deleted, or it is a link that leads out of the folder.'}
    </Empty>
  );
}
