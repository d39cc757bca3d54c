import { useMutation } from '@tanstack/react-query';
import { useId, useState } from 'react';
import { changeMember, removeMember } from '@/api/members';
import { ROLES, useMe, useRole } from '@/api/session';
import type { Body, Member } from '@/api/types';
import { Field } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';
import { Notice } from '@/ui/Notice';
import { Options } from '@/ui/Options';
import { manages, nameOf, ROLE_WORDS } from './roles';

interface Props {
  member: Member;
  onClose: () => void;
}

/** Anyone but an admin can change only their own name. */
export function EditMember({ member, all, onClose }: Props & { all: Member[] }) {
  const me = useMe();
  const isAdmin = useRole('admin');
  const [role, setRole] = useState(member.role);
  const save = useMutation({
    mutationFn: (change: Body<'/users/{id}', 'patch'>) => changeMember(member.id, change),
    onSuccess: onClose,
  });
  const roles = ROLES.filter((value) => value === member.role || manages(me, value));
  const changesRole = role !== member.role;
  return (
    <FormDialog
      title={`Edit ${nameOf(member)}`}
      action="Save"
      state={save}
      onSubmit={(field) =>
        save.mutate({
          name: field('name'),
          ...(isAdmin && { department: field('department'), jobRole: field('jobRole') }),
          ...(changesRole && { role }),
        })
      }
      onClose={onClose}
    >
      <Field label="Name" name="name" optional defaultValue={member.name} />
      {isAdmin && (
        <div className="grid gap-4 sm:grid-cols-2">
          <Suggested label="Department" name="department" member={member} all={all} />
          <Suggested label="Job role" name="jobRole" member={member} all={all} />
        </div>
      )}
      {isAdmin && !member.ownsInstall && (
        <Options
          label="Role"
          options={roles.map((value) => ({ value, ...ROLE_WORDS[value] }))}
          value={role}
          onChange={setRole}
        />
      )}
      {changesRole && role === 'viewer' && (
        <Notice tone="warn">
          This signs them out everywhere, ends their API tokens, and stops their runs, jobs and
          terminals.
        </Notice>
      )}
    </FormDialog>
  );
}

/** Free text, which suggests what others have. */
function Suggested(props: {
  label: string;
  name: 'department' | 'jobRole';
  member: Member;
  all: Member[];
}) {
  const { label, name, member, all } = props;
  const list = useId();
  const inUse = [...new Set(all.map((other) => other[name]))].filter(Boolean).sort();
  return (
    <div>
      <Field label={label} name={name} optional list={list} defaultValue={member[name]} />
      <datalist id={list}>
        {inUse.map((value) => (
          <option key={value}>{value}</option>
        ))}
      </datalist>
    </div>
  );
}

export function RemoveMember({ member, onClose }: Props) {
  const remove = useMutation({ mutationFn: () => removeMember(member.id), onSuccess: onClose });
  return (
    <FormDialog
      title={`Remove ${nameOf(member)}?`}
      action="Remove"
      danger
      state={remove}
      onSubmit={() => remove.mutate()}
      onClose={onClose}
    >
      <p className="text-muted">
        They are signed out at once, and their runs, jobs and terminals stop. What they did in
        shared workspaces stays. Their personal workspace is kept on the server, but nobody can
        enter it, also not if they join again.
      </p>
    </FormDialog>
  );
}
