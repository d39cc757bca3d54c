import { useMutation } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import { useState } from 'react';
import { createProject, updateProject } from '@/api/projects';
import type { Project } from '@/api/types';
import { Dialog } from '@/ui/Dialog';
import { Field, LongField } from '@/ui/Field';
import { Form } from '@/ui/Form';

interface Props {
  onClose: () => void;
}

function useCreate() {
  const navigate = useNavigate();
  return useMutation({
    mutationFn: createProject,
    onSuccess: ({ slug }) => navigate({ to: '/projects/$project', params: { project: slug } }),
  });
}

const about = (field: (name: string) => string) => ({
  name: field('name'),
  description: field('description'),
});

export function NewProject({ onClose }: Props) {
  const create = useCreate();
  return (
    <Dialog title="New project" onClose={onClose}>
      <Form
        action="Create project"
        state={create}
        onCancel={onClose}
        onSubmit={(field) =>
          create.mutate({ ...about(field), instructions: field('instructions') || undefined })
        }
      >
        <Field label="Name" name="name" />
        <Field label="Description" name="description" optional />
        <LongField
          label="Instructions"
          name="instructions"
          optional
          placeholder="What should an agent know before it works here?"
          hint="Saved as AGENTS.md in the project’s folder, and given to each of its chats."
        />
      </Form>
    </Dialog>
  );
}

export function LinkFolder({ onClose }: Props) {
  const create = useCreate();
  const [path, setPath] = useState('');
  const [typedName, setTypedName] = useState<string>();
  return (
    <Dialog title="Link a folder" onClose={onClose}>
      <Form
        action="Link folder"
        state={create}
        onCancel={onClose}
        onSubmit={(field) => create.mutate({ ...about(field), workingDirectory: field('path') })}
      >
        <Field
          label="Folder"
          name="path"
          spellCheck={false}
          placeholder="/home/you/code/my-app"
          hint="Its full path on the machine where Workstead runs. Agents work in it directly."
          value={path}
          onChange={({ target }) => setPath(target.value)}
        />
        <Field
          label="Name"
          name="name"
          value={typedName ?? path.split('/').findLast(Boolean) ?? ''}
          onChange={({ target }) => setTypedName(target.value)}
        />
        <Field label="Description" name="description" optional />
      </Form>
    </Dialog>
  );
}

export function EditProject({ project, onClose }: Props & { project: Project }) {
  const save = useMutation({
    mutationFn: (change: ReturnType<typeof about>) => updateProject(project.id, change),
    onSuccess: onClose,
  });
  return (
    <Dialog title="Edit project" onClose={onClose}>
      <Form
        action="Save"
        state={save}
        onCancel={onClose}
        onSubmit={(field) => save.mutate(about(field))}
      >
        <Field label="Name" name="name" defaultValue={project.name} />
        <Field label="Description" name="description" optional defaultValue={project.description} />
      </Form>
    </Dialog>
  );
}
