import { useMutation } from '@tanstack/react-query';
import { clsx } from 'clsx';
import { FileUp, FolderUp } from 'lucide-react';
import { MAX_IMPORT_BYTES, uploadImport } from '@/api/imports';
import { hasProjects } from '@/api/parts';
import { formatBytes } from '@/lib/format';
import { asOneFile } from '@/lib/tar';
import { dropped, type Upload } from '@/lib/uploads';
import { useFileDrop } from '@/lib/useFileDrop';
import { useFilePicker } from '@/lib/useFilePicker';
import { Button } from '@/ui/Button';
import { Notice } from '@/ui/Notice';
import { Card, CardRow, Section } from '@/ui/Section';
import { Spinner } from '@/ui/Spinner';
import { ImportReview } from './ImportReview';

function sources() {
  const holding = (what: string) => (hasProjects() ? `, with its ${what}` : '');
  return [
    ['ChatGPT or Claude', 'The zip of a data export. If it came as several, choose them all.'],
    [
      'OpenClaw or Pithagoras',
      `The workspace or data folder${holding('home files and projects')}.`,
    ],
    ['Craft Agents', `A workspace’s folder${holding('projects, notes and assets')}.`],
    ['llms.py or ServiceStack AI Chat', `A user’s folder${holding('projects')}.`],
    ...(hasProjects() ? [['Workstead', 'A project’s archive, from this install or another.']] : []),
  ];
}

export function Import() {
  const upload = useMutation({
    mutationFn: async (files: Upload[] | Promise<Upload[]>) => uploadImport(packed(await files)),
  });
  if (upload.data) return <ImportReview first={upload.data} onClose={upload.reset} />;
  return (
    <Section
      title="Import"
      lead="Bring your work from another program. You see what would be made before anything is, and importing twice makes no duplicates."
    >
      <div className="space-y-4">
        {upload.isPending ? (
          <p role="status" className={clsx(ZONE, 'flex-row border-edge text-muted')}>
            <Spinner /> Uploading and reading it…
          </p>
        ) : (
          <Chooser onChoose={upload.mutate} />
        )}
        {upload.error && <Notice tone="bad">{upload.error.message}</Notice>}
        <Card>
          {sources().map(([title, detail]) => (
            <CardRow key={title} title={title} detail={detail} />
          ))}
        </Card>
      </div>
    </Section>
  );
}

const ZONE =
  'flex min-h-32 items-center justify-center gap-3 rounded-xl border border-dashed p-4 text-center';

function Chooser({ onChoose }: { onChoose: (files: Upload[] | Promise<Upload[]>) => void }) {
  const dragging = useFileDrop((transfer) => onChoose(dropped(transfer)));
  const picker = useFilePicker((files) => onChoose(files));
  return (
    <div className={clsx(ZONE, 'flex-col', dragging ? 'border-accent bg-accent/8' : 'border-edge')}>
      <p className="text-muted">Drop a folder, zips, a tar.gz or a JSON file here.</p>
      <div className="flex flex-wrap justify-center gap-2">
        {picker.inputs}
        <Button icon={FileUp} onClick={picker.pickFiles}>
          Choose files
        </Button>
        <Button icon={FolderUp} onClick={picker.pickFolder}>
          Choose a folder
        </Button>
      </div>
    </div>
  );
}

const BULK = /^.+?\/(node_modules|\.venv|\.git)(?=\/)/;

/** Installed packages and git's files are not imported, so an empty file stands for each folder of them. */
function packed(uploads: Upload[]): File {
  const isArchive = uploads.some(({ path }) => path.endsWith('workstead-project.json'));
  const kept = uploads.map((upload) => {
    const path = isArchive ? undefined : BULK.exec(upload.path)?.[0];
    return path ? { path, file: new File([], 'left-out') } : upload;
  });
  const file = asOneFile([...new Map(kept.map((upload) => [upload.path, upload])).values()]);
  if (file.size <= MAX_IMPORT_BYTES) return file;
  throw new Error(`That is over ${formatBytes(MAX_IMPORT_BYTES)}. Import it in parts.`);
}
