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
import { Loaded } from '@/ui/States';
import { Switch } from '@/ui/Switch';

type Contents = Schemas['ArchiveContents'];

const CHOICES = [
  { key: 'history', label: 'Git history', hint: 'With all that was ever committed, secrets too.' },
  { key: 'ignored', label: 'Ignored files', hint: 'Such as build output and node_modules.' },
] as const;

export function ExportProject({ project, onClose }: { project: Project; onClose: () => void }) {
  const [choice, setChoice] = useState<ExportChoice>({ history: true, ignored: false });
  const query = useQuery(exportContentsQuery(project.id, choice));
  const save = useMutation({
    mutationFn: async (name: string) => download(name, await readExport(project.id, choice)),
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
            onSubmit={() => save.mutate(contents.fileName)}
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
                  on={choice[key]}
                  onChange={(on) => setChoice({ ...choice, [key]: on })}
                />
              </FieldRow>
            ))}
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

function Held({ contents }: { contents: Contents }) {
  const { files, keptFiles, chats, entries, libraryFiles, routines, agents, skills } = contents;
  const rows = [
    ['Folder', plural(files, 'file')],
    ['Notes and assets', keptFiles > 0 && plural(keptFiles, 'file')],
    ['Chats', chats > 0 && formatCount(chats)],
    ['Memory', entries > 0 && `${formatCount(entries)} ${entries === 1 ? 'entry' : 'entries'}`],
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
            <code className="text-xs">{path.replace(/^folder\//, '')}</code>{' '}
            <span className="text-muted">{why}</span>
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
