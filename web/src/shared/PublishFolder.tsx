import { useMutation, useQuery } from '@tanstack/react-query';
import { CornerLeftUp, Folder, type LucideIcon } from 'lucide-react';
import { useRef, useState } from 'react';
import { listingQuery } from '@/api/browse';
import { projectFolder } from '@/api/folders';
import { updateProject } from '@/api/projects';
import type { Project } from '@/api/types';
import { joined, parentOf } from '@/lib/paths';
import { Field } from '@/ui/Field';
import { Form } from '@/ui/Form';
import { Scroller } from '@/ui/Scroller';
import { Loaded } from '@/ui/States';

/** Sets a project's publish path. It knows only paths under the project. */
export function PublishFolder({ project, onDone }: { project: Project; onDone: () => void }) {
  const [open, setOpen] = useState(project.publish);
  const [typed, setTyped] = useState<string>();
  const list = useRef<HTMLDivElement>(null);
  const listing = useQuery({ ...listingQuery(projectFolder(project), open), staleTime: 0 });
  const save = useMutation({
    // After `./`, a folder that is named like the project is taken at its word.
    mutationFn: () => updateProject(project.id, { publish: typed ?? `./${open}` }),
    onSuccess: onDone,
  });

  const row = (Icon: LucideIcon, label: string, path: string) => (
    <button
      key={path}
      type="button"
      className="flex min-h-8 w-full items-center gap-2 rounded-md px-2 text-left wrap-anywhere -outline-offset-2 hover:bg-tint"
      onClick={() => {
        setOpen(path);
        setTyped(undefined);
        list.current?.focus();
      }}
    >
      <Icon className="text-muted" />
      {label}
    </button>
  );

  return (
    <Form action="Use this folder" state={save} onCancel={onDone} onSubmit={() => save.mutate()}>
      <Field
        autoFocus
        label="Folder"
        hint={`Under ${project.name}. A slash alone is all of the project.`}
        value={typed ?? `/${open}`}
        onChange={({ target }) => setTyped(target.value)}
      />
      <Scroller ref={list} label="Folders" className="h-56 rounded-lg border p-1">
        {open && row(CornerLeftUp, 'Up', parentOf(open))}
        <Loaded query={listing}>
          {({ items }) => {
            const folders = items.filter(({ kind }) => kind === 'folder');
            if (folders.length === 0) return <p className="p-2 text-muted">No folders in here.</p>;
            return folders.map(({ name }) => row(Folder, name, joined(open, name)));
          }}
        </Loaded>
      </Scroller>
    </Form>
  );
}
