import { useMutation, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { type ExportChoice, exportContentsQuery, readExport } from '@/api/archive';
import type { Project, Schemas } from '@/api/types';
import { download } from '@/lib/download';
import { formatBytes, formatCount, plural } from '@/lib/format';
import { Dialog } from '@/ui/Dialog';
import { FieldRow } from '@/ui/Field';
import { Folded } from '@/ui/Folded';
import { Form } from '@/ui/Form';
import { Notice } from '@/ui/Notice';
import { Loaded } from '@/ui/States';
import { Switch } from '@/ui/Switch';

type Contents = Schemas['ArchiveContents'];

const CHOICES = [
  { key: 'history', label: 'Git history', hint: 'With all that was ever committed, secrets too.' },
  { key: 'ignored', label: 'Ignored files', hint: 'Such as build output and node_modules.' },
] as const;

export function ExportProject({ project, onClose }: { project: Project; onClose: () => void }) {
  const [choice, setChoice] = useState<ExportChoice>({ ignored: false });
  const query = useQuery(exportContentsQuery(project.id, choice));
  const save = useMutation({
    mutationFn: async ({ fileName, committed }: Contents) => {
      // The switch shows off then, which holds for every repository in the folder.
      const shownOff = committed.length > 0 ? { history: false } : {};
      download(fileName, await readExport(project.id, { ...shownOff, ...choice }));
    },
    onSuccess: onClose,
  });
  return (
    <Dialog title={`Export ${project.name}`} onClose={onClose}>
      <Loaded query={query}>
        {(contents) => (
          <Form
            action="Download archive"
            state={save}
            onCancel={onClose}
            onSubmit={() => save.mutate(contents)}
          >
            <p>
              One archive of plain files, which any Workstead can import. Its files take{' '}
              {formatBytes(contents.bytes)} before they are compressed.
            </p>
            <Held contents={contents} />
            {CHOICES.map(({ key, label, hint }) => (
              <FieldRow key={key} label={label} hint={hint}>
                <Switch
                  label={label}
                  on={choice[key] ?? contents.committed.length === 0}
                  onChange={(on) => setChoice({ ...choice, [key]: on })}
                />
              </FieldRow>
            ))}
            <Committed paths={contents.committed} leaves={choice.history === true} />
            <div>
              <LeftOut contents={contents} />
              <Folded title="Never exported" detail="keys, and what is personal">
                <ul className="list-disc space-y-1 pl-9 text-muted">
                  {contents.never.map((kind) => (
                    <li key={kind}>{kind}</li>
                  ))}
                </ul>
              </Folded>
            </div>
          </Form>
        )}
      </Loaded>
    </Dialog>
  );
}

const shown = (path: string) => path.replace(/^folder\//, '');

function Committed({ paths: [first, ...rest], leaves }: { paths: string[]; leaves: boolean }) {
  if (!first) return null;
  const others = rest.length > 0 ? ` and ${plural(rest.length, 'other secret')}` : '';
  const outcome = leaves ? 'which whoever gets the archive can read' : 'so the history is left out';
  return (
    <Notice tone="warn">{`Git’s history holds \`${shown(first)}\`${others}, ${outcome}.`}</Notice>
  );
}

function Held({ contents }: { contents: Contents }) {
  const { files, keptFiles, chats, entries, libraryFiles, routines, agents, skills } = contents;
  const rows = [
    ['Folder', plural(files, 'file')],
    ['Notes and assets', keptFiles > 0 && plural(keptFiles, 'file')],
    ['Chats', chats > 0 && formatCount(chats)],
    ['Memory', entries > 0 && plural(entries, 'entry', 'entries')],
    ['Library', libraryFiles > 0 && `${plural(libraryFiles, 'file')}, with earlier versions`],
    ['Process', contents.hasProcess && 'Its steps and schedules'],
    ['Routines', routines > 0 && formatCount(routines)],
    ['Agents', agents.join(', ')],
    ['Skills', skills.join(', ')],
  ] as const;
  return (
    <dl className="space-y-1 rounded-lg border border-line p-3">
      {rows
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <div key={label} className="flex gap-3">
            <dt className="w-32 shrink-0 text-muted">{label}</dt>
            <dd className="min-w-0 wrap-anywhere">{value}</dd>
          </div>
        ))}
    </dl>
  );
}

function LeftOut({ contents: { leftOut, moreLeftOut } }: { contents: Contents }) {
  if (leftOut.length === 0) return null;
  return (
    <Folded title="Left out" detail={formatCount(leftOut.length + moreLeftOut)}>
      <ul aria-label="Left out" className="space-y-1 pb-2 pl-5">
        {leftOut.map(({ path, why }) => (
          <li key={path} className="wrap-anywhere">
            <code className="text-xs">{shown(path)}</code> <span className="text-muted">{why}</span>
          </li>
        ))}
        {moreLeftOut > 0 && (
          <li className="text-muted">
            And {formatCount(moreLeftOut)} more, which left-out.txt in the archive names.
          </li>
        )}
      </ul>
    </Folded>
  );
}
