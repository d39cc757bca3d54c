import { useMutation, useQuery } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import { useState } from 'react';
import { createProject, dedicatedWorkersQuery, updateProject } from '@/api/projects';
import { useMe } from '@/api/session';
import type { People } from '@/api/sharing';
import type { Body, Project } from '@/api/types';
import { useWorkspace } from '@/api/workspaces';
import { AgentPicker, BLANK_SLATE } from '@/shared/AgentPicker';
import { toProject } from '@/shared/links';
import { PRESETS } from '@/shared/rights';
import { NO_SWITCHES } from '@/shared/switches';
import { ToolsField } from '@/shared/Tools';
import { Field, FieldRow, LongField, SelectField } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';
import { Switch } from '@/ui/Switch';
import { NewPeople } from './NewPeople';

interface Props {
  onClose: () => void;
}

/** What a new and a linked project share: the agent, network, tools and people, stored in one request. */
function useCreate() {
  const navigate = useNavigate();
  const [agent, setAgent] = useState(BLANK_SLATE.id);
  const [tools, setTools] = useState(NO_SWITCHES);
  const [rights, setRights] = useState({ registries: false, publicReading: false });
  const [people, setPeople] = useState<People>(null);
  const workspace = useWorkspace();
  const create = useMutation({
    mutationFn: (project: Body<'/projects', 'post'>) =>
      createProject({
        ...project,
        agent: agent === BLANK_SLATE.id ? undefined : agent,
        rights,
        people,
        toolsOff: tools.off,
        toolsOn: tools.on,
      }),
    onSuccess: (project) => navigate(toProject(project)),
  });
  const fields = (
    <>
      <FieldRow label="Agent" hint="Pick one to bring in its character and memory.">
        <AgentPicker optional value={agent} onChange={setAgent} />
      </FieldRow>
      {PRESETS.map(({ key, label, detail }) => (
        <FieldRow key={key} label={`Allow ${label.toLowerCase()}`} hint={detail}>
          <Switch
            label={`Allow ${label.toLowerCase()}`}
            on={rights[key]}
            onChange={(on) => setRights({ ...rights, [key]: on })}
          />
        </FieldRow>
      ))}
      <ToolsField layer="project" value={tools} onChange={setTools} />
      {workspace?.isShared && (
        <NewPeople workspace={workspace} value={people} onChange={setPeople} />
      )}
    </>
  );
  return { create, fields };
}

const about = (field: (name: string) => string) => ({
  name: field('name'),
  description: field('description'),
});

function WorkerField() {
  const { data: workers } = useQuery({ ...dedicatedWorkersQuery, enabled: useMe().ownsInstall });
  if (!workers?.length) return null;
  return (
    <SelectField
      label="Runs on"
      name="worker"
      required={false}
      options={[['', 'Any shared worker'], ...workers.map(({ name }) => [name, name] as const)]}
      hint="A dedicated worker keeps the folder on its own disk. This cannot be changed later."
    />
  );
}

export function NewProject({ onClose }: Props) {
  const { create, fields } = useCreate();
  return (
    <FormDialog
      title="New project"
      action="Create project"
      state={create}
      onSubmit={(field) =>
        create.mutate({
          ...about(field),
          instructions: field('instructions') || undefined,
          worker: field('worker') || undefined,
        })
      }
      onClose={onClose}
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
      <WorkerField />
      {fields}
    </FormDialog>
  );
}

export function LinkFolder({ onClose }: Props) {
  const { create, fields } = useCreate();
  const [path, setPath] = useState('');
  const [typedName, setTypedName] = useState<string>();
  return (
    <FormDialog
      title="Link a folder"
      action="Link folder"
      state={create}
      onSubmit={(field) => create.mutate({ ...about(field), workingDirectory: field('path') })}
      onClose={onClose}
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
      {fields}
    </FormDialog>
  );
}

export function EditProject({ project, onClose }: Props & { project: Project }) {
  const save = useMutation({
    mutationFn: (change: ReturnType<typeof about>) => updateProject(project.id, change),
    onSuccess: onClose,
  });
  return (
    <FormDialog
      title="Edit project"
      action="Save"
      state={save}
      onSubmit={(field) => save.mutate(about(field))}
      onClose={onClose}
    >
      <Field label="Name" name="name" defaultValue={project.name} />
      <Field label="Description" name="description" optional defaultValue={project.description} />
    </FormDialog>
  );
}
