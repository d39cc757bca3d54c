import { useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { ChevronRight, Download, History as HistoryIcon } from 'lucide-react';
import { useState } from 'react';
import { toast } from 'sonner';
import type { Stat } from '@/api/browse';
import {
  differenceQuery,
  type Versioned,
  historyQuery,
  readVersion,
  restoreVersion,
  type Version,
  versionBytesQuery,
} from '@/api/versions';
import { download } from '@/lib/download';
import { formatBytes } from '@/lib/format';
import { nameOf } from '@/lib/paths';
import { DifferenceView } from '@/shared/DifferenceView';
import { toChat, toTask } from '@/shared/links';
import { useAction } from '@/shared/useAction';
import { Ago } from '@/ui/Ago';
import { Badge } from '@/ui/Badge';
import { Button, IconButton } from '@/ui/Button';
import { Empty, Loaded, ShowMore } from '@/ui/States';
import { imageTypeOf } from './formats';
import { ImageView } from './ImageView';

interface OfVersion {
  folder: Versioned;
  version: Version;
}

/** Every version of a file. `stat` is absent if there is no such file now. */
export function History({ folder, path, stat }: { folder: Versioned; path: string; stat?: Stat }) {
  const query = useInfiniteQuery(historyQuery(folder.id, path, stat?.version));
  return (
    <Loaded query={query}>
      {(versions) =>
        versions.length === 0 ? (
          <Empty icon={HistoryIcon} title={stat ? 'This is a core file' : 'There is no such file'}>
            {stat
              ? 'Every drive shares it, and it has no history here. Saving a change proposes it for review.'
              : 'No file has had this path lately. Choose another from the list.'}
          </Empty>
        ) : (
          <div className="min-h-0 grow overflow-y-auto">
            <ol aria-label="History" className="divide-y border-b">
              {versions.map((version, index) => (
                <Row
                  key={version.id}
                  folder={folder}
                  version={version}
                  isLatest={index === 0}
                  isCurrent={index === 0 && !!stat}
                />
              ))}
            </ol>
            <ShowMore query={query} />
          </div>
        )
      }
    </Loaded>
  );
}

function Row(props: OfVersion & { isLatest: boolean; isCurrent: boolean }) {
  const { folder, version, isCurrent } = props;
  const [isOpen, setOpen] = useState(props.isLatest);
  const save = useAction(async () =>
    download(nameOf(version.path), await readVersion(folder.id, version.id)),
  );
  return (
    <li>
      <div className="flex items-center gap-1 pr-3">
        <button
          type="button"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
          className="group flex min-w-0 grow items-center gap-2 py-2.5 pl-3 text-left -outline-offset-2"
        >
          <ChevronRight className="size-3.5 text-muted group-aria-expanded:rotate-90" />
          <VersionLabel title={whatHappened(version)} version={version} />
        </button>
        {isCurrent ? <Badge>Current</Badge> : <Restore folder={folder} version={version} />}
        <IconButton icon={Download} label="Download this version" onClick={() => save.mutate()} />
      </div>
      {isOpen && (
        <div className="flex flex-col border-t bg-sunken">
          <Source {...version} />
          {imageTypeOf(version.path) ? <Picture {...props} /> : <Change {...props} />}
        </div>
      )}
    </li>
  );
}

/** Where a version of a Library came from. */
function Source({ chat, taskId }: Version) {
  if (!chat && !taskId) return null;
  return (
    <p className="flex gap-4 border-b px-4 py-2 text-xs text-muted">
      {chat && (
        <span className="truncate">
          Chat:{' '}
          <Link {...toChat(chat.id)} className="link">
            {chat.title}
          </Link>
        </span>
      )}
      {taskId && (
        <Link {...toTask(taskId)} className="shrink-0 link">
          Open the task
        </Link>
      )}
    </p>
  );
}

function Change({ folder, version }: OfVersion) {
  const query = useQuery(differenceQuery(folder.id, version.id));
  return <Loaded query={query}>{(difference) => <DifferenceView {...difference} />}</Loaded>;
}

function Picture({ folder, version }: OfVersion) {
  const query = useQuery(versionBytesQuery(folder.id, version.id));
  return (
    <Loaded query={query}>
      {(bytes) => <ImageView folder={folder} path={version.path} bytes={bytes} />}
    </Loaded>
  );
}

export function Restore({ folder, version }: OfVersion) {
  const restore = useAction(async () => {
    await restoreVersion(folder.id, version.id);
    toast(`Restored “${nameOf(version.path)}”`);
  });
  return (
    <Button changes look="quiet" busy={restore.isPending} onClick={() => restore.mutate()}>
      Restore
    </Button>
  );
}

export function VersionLabel({ title, version }: { title: string; version: Version }) {
  return (
    <span className="min-w-0 grow">
      <span className="block truncate font-medium">{title}</span>
      <span className="block truncate text-xs text-muted">
        <Ago time={version.at} /> · {formatBytes(version.size)}
      </span>
    </span>
  );
}

function whatHappened({ change, cause, by }: Version): string {
  const done = { written: 'Saved', deleted: 'Deleted', moved: 'Moved away' }[change];
  return {
    person: `${done} by ${by}`,
    agent: `${done} by an agent, for ${by}`,
    undo: `${done} as ${by} undid a run`,
    redo: `${done} as ${by} redid a run`,
  }[cause];
}
