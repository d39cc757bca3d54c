import { useMutation, useQuery } from '@tanstack/react-query';
import { UserPlus } from 'lucide-react';
import { useState } from 'react';
import { hasProjects } from '@/api/parts';
import { useMe, useRole } from '@/api/session';
import {
  addToWorkspace,
  joinableQuery,
  type Participant,
  removeFromWorkspace,
  takeOverProjects,
  workspaceMembersQuery,
} from '@/api/sharing';
import type { Workspace } from '@/api/types';
import { openWorkspace } from '@/api/workspaces';
import { plural } from '@/lib/format';
import { PersonRow } from '@/shared/PersonRow';
import { useAction } from '@/shared/useAction';
import { Button } from '@/ui/Button';
import { Dialog } from '@/ui/Dialog';
import { FormDialog } from '@/ui/FormDialog';
import { Notice } from '@/ui/Notice';
import { Picker } from '@/ui/Picker';
import { PickList } from '@/ui/PickList';
import { Card, CardRow } from '@/ui/Section';
import { Loaded } from '@/ui/States';

interface Props {
  workspace: Workspace;
  onClose: () => void;
}

export function Members({ workspace, onClose }: Props) {
  const query = useQuery(workspaceMembersQuery(workspace.id));
  const me = useMe();
  const mayLeave = useRole('member');
  const [leaving, setLeaving] = useState<Participant>();
  const add = useAction((user: string) => addToWorkspace(workspace.id, user));
  const takeOver = useAction(() => takeOverProjects(workspace.id));
  if (leaving) {
    return <Remove workspace={workspace} person={leaving} onClose={() => setLeaving(undefined)} />;
  }
  return (
    <Dialog title="Workspace members" onClose={onClose}>
      <Loaded query={query}>
        {({ items, others, mayManage, abandoned }) => (
          <div className="space-y-4">
            <p className="wrap-anywhere text-muted">
              They share the agents and the board of {workspace.name}
              {hasProjects() && ', and each project that is not for named people'}.
            </p>
            <Card>
              {items.map((person) => (
                <PersonRow key={person.id} person={person}>
                  {(person.id === me.id ? mayLeave : mayManage) && (
                    <Button look="quiet" onClick={() => setLeaving(person)}>
                      {person.id === me.id ? 'Leave' : 'Remove'}
                    </Button>
                  )}
                </PersonRow>
              ))}
            </Card>
            {others.length > 0 && <AddPerson others={others} onPick={add.mutate} />}
            {abandoned > 0 && (
              <Notice
                tone="warn"
                action={<Button onClick={() => takeOver.mutate()}>Take over</Button>}
              >
                Nobody is left who can open {plural(abandoned, 'project')}. Taking over is entered
                in the audit log.
              </Notice>
            )}
          </div>
        )}
      </Loaded>
    </Dialog>
  );
}

function AddPerson({ others, onPick }: { others: Participant[]; onPick: (id: string) => void }) {
  return (
    <Picker label="Members" shown="Add someone" icon={<UserPlus />}>
      {(close) => (
        <PickList
          label="Search people"
          items={others.map(({ id, name, email }) => ({
            id,
            label: name,
            detail: email && email !== name ? email : undefined,
          }))}
          onPick={({ id }) => {
            close();
            onPick(id);
          }}
        />
      )}
    </Picker>
  );
}

function Remove({ workspace, person, onClose }: Props & { person: Participant }) {
  const isMe = person.id === useMe().id;
  const remove = useMutation({
    mutationFn: () => removeFromWorkspace(workspace.id, person.id),
    onSuccess: onClose,
  });
  return (
    <FormDialog
      title={isMe ? 'Leave workspace' : 'Remove from workspace'}
      action={isMe ? 'Leave' : 'Remove'}
      danger
      state={remove}
      onSubmit={() => remove.mutate()}
      onClose={onClose}
    >
      <p className="wrap-anywhere text-muted">
        {isMe ? 'Your' : `${person.name}’s`} runs and terminals in {workspace.name} end at once.
        Chats and files stay.
        {hasProjects() &&
          ' A project that names nobody else is closed until an admin takes it over.'}
      </p>
    </FormDialog>
  );
}

/** For admins, who see that a shared workspace exists, and nothing in it until they join. */
export function Join({ onClose }: Props) {
  const query = useQuery(joinableQuery);
  const me = useMe();
  const join = useAction(async (workspace: Workspace) => {
    await addToWorkspace(workspace.id, me.id);
    openWorkspace(workspace);
  });
  return (
    <Dialog title="Join a workspace" onClose={onClose}>
      <Loaded query={query}>
        {(workspaces) =>
          workspaces.length === 0 ? (
            <p className="text-muted">There is no shared workspace that you are not in.</p>
          ) : (
            <div className="space-y-4">
              <p className="text-muted">
                As an admin you can join any shared workspace. It is entered in the audit log.
              </p>
              <Card>
                {workspaces.map((workspace) => (
                  <CardRow key={workspace.id} title={workspace.name}>
                    <Button
                      aria-label={`Join ${workspace.name}`}
                      onClick={() => join.mutate(workspace)}
                    >
                      Join
                    </Button>
                  </CardRow>
                ))}
              </Card>
            </div>
          )
        }
      </Loaded>
    </Dialog>
  );
}
