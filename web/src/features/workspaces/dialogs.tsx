import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { hasProjects } from '@/api/parts';
import { useMe } from '@/api/session';
import type { Workspace } from '@/api/types';
import {
  createWorkspace,
  deleteWorkspace,
  openWorkspace,
  renameWorkspace,
  useWorkspace,
} from '@/api/workspaces';
import { Field } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';
import { Options } from '@/ui/Options';
import { RenameDialog } from '@/ui/RenameDialog';
import { Join, Members } from './Members';

export type WorkspaceTask = 'create' | 'rename' | 'delete' | 'members' | 'join';

const KINDS = [
  { value: 'private', label: 'Private', detail: 'Only you, for good.' },
  { value: 'shared', label: 'Shared', detail: 'You add its members. Admins can join it.' },
] as const;

interface Props {
  workspace: Workspace;
  onClose: () => void;
}

export function WorkspaceDialog({ task, onClose }: { task: WorkspaceTask; onClose: () => void }) {
  const workspace = useWorkspace();
  const Shown = { create: Create, rename: Rename, delete: Delete, members: Members, join: Join }[
    task
  ];
  return workspace && <Shown workspace={workspace} onClose={onClose} />;
}

function Create({ onClose }: Props) {
  const create = useMutation({ mutationFn: createWorkspace, onSuccess: openWorkspace });
  const { alone } = useMe();
  const [kind, setKind] = useState<'private' | 'shared'>('private');
  return (
    <FormDialog
      title="New workspace"
      action="Create"
      state={create}
      onSubmit={(field) => create.mutate({ name: field('name'), shared: kind === 'shared' })}
      onClose={onClose}
    >
      <Field
        label="Name"
        name="name"
        hint={`It has its own ${hasProjects() ? 'projects, ' : ''}agents, chats, board and tool defaults. Providers are shared.`}
      />
      {!alone && <Options label="Who it is for" options={KINDS} value={kind} onChange={setKind} />}
    </FormDialog>
  );
}

function Rename({ workspace, onClose }: Props) {
  return (
    <RenameDialog
      title="Rename workspace"
      label="Name"
      name={workspace.name}
      rename={(name) => renameWorkspace(workspace.id, name)}
      onClose={onClose}
    />
  );
}

function Delete({ workspace, onClose }: Props) {
  const remove = useMutation({ mutationFn: () => deleteWorkspace(workspace.id) });
  return (
    <FormDialog
      title="Delete workspace"
      action="Delete"
      danger
      state={remove}
      onSubmit={() => remove.mutate()}
      onClose={onClose}
    >
      <p className="wrap-anywhere text-muted">
        “{workspace.name}” goes to the trash of your personal workspace for 30 days, with its agents
        and their files. It must have {hasProjects() && 'no projects, and '}no chats with messages.
      </p>
    </FormDialog>
  );
}
