import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { addGrant, type Grant, type Images, type NewGrant, revokeGrant } from '@/api/grants';
import { Choice } from '@/ui/Choice';
import { Field, LongField, SelectField } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';
import { Notice } from '@/ui/Notice';

const ENDS = 'Commands, jobs and terminals that are running here end at once.';

const ACCESS = [
  { value: 'read', label: 'Read only' },
  { value: 'write', label: 'Read and write' },
] as const;

/** Some browsers send what is typed to a spelling service. */
const VERBATIM = { spellCheck: false, autoCapitalize: 'off', autoCorrect: 'off' };

interface Props {
  folder: string;
  onClose: () => void;
}

interface AddProps extends Props {
  title: string;
  action: string;
  grant: (field: (name: string) => string) => NewGrant;
  children: ReactNode;
}

function Add({ folder, onClose, title, action, grant, children }: AddProps) {
  const add = useMutation({
    mutationFn: (made: NewGrant) => addGrant(folder, made),
    onSuccess: onClose,
    // Keeps no secret in memory once the dialog has closed.
    gcTime: 0,
  });
  return (
    <FormDialog
      title={title}
      action={action}
      state={add}
      onSubmit={(field) => add.mutate(grant(field))}
      onClose={onClose}
    >
      {children}
    </FormDialog>
  );
}

/** With a `name`, it gives that variable a new value. */
export function VariableDialog({
  name,
  taken,
  ...props
}: Props & { name?: string; taken: string[] }) {
  const [typed, setTyped] = useState(name ?? '');
  const replaces = taken.includes(typed.trim());
  return (
    <Add
      {...props}
      title={name ? `New value for ${name}` : 'Add a variable'}
      action={replaces ? 'Replace' : 'Add'}
      grant={(field) => ({ kind: 'variable', name: typed, value: field('value') })}
    >
      {!name && (
        <Field
          {...VERBATIM}
          label="Name"
          placeholder="API_KEY"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
      )}
      <LongField
        {...VERBATIM}
        label="Value"
        name="value"
        rows={3}
        autoComplete="off"
        hint="Stored encrypted, and never shown again."
      />
      {replaces && <Notice tone="warn">{`The old value is erased. ${ENDS}`}</Notice>}
    </Add>
  );
}

export function FolderDialog(props: Props) {
  const [access, setAccess] = useState<'read' | 'write'>('read');
  return (
    <Add
      {...props}
      title="Add a folder"
      action="Add"
      grant={(field) => ({ kind: 'folder', path: field('path'), writable: access === 'write' })}
    >
      <Field
        {...VERBATIM}
        label="Path"
        name="path"
        placeholder="~/code/shared-library"
        hint="Its full path on the server. Jobs and terminals here end at the next command."
      />
      <Choice
        label="Access"
        options={ACCESS}
        value={access}
        onChange={setAccess}
        className="grid-cols-2"
      />
      {access === 'write' && (
        <Notice tone="warn">
          What agents change in this folder is not shown under Changes, and cannot be undone.
        </Notice>
      )}
    </Add>
  );
}

export function TokenDialog(props: Props) {
  return (
    <Add
      {...props}
      title="Use a GitHub token"
      action="Use token"
      grant={(field) => ({ kind: 'github', host: field('host'), token: field('token') })}
    >
      <Field
        label="Token"
        name="token"
        type="password"
        hint="Stored encrypted. A fine-grained token can be limited to one repository."
      />
      <Field {...VERBATIM} label="Host" name="host" defaultValue="github.com" />
    </Add>
  );
}

export function ImageDialog({ images, ...props }: Props & { images: Images }) {
  const field = { label: 'Image', name: 'name' };
  const ends = 'Jobs and terminals here end with the change.';
  return (
    <Add
      {...props}
      title="Choose an image"
      action="Use image"
      grant={(typed) => ({ kind: 'image', name: typed('name') })}
    >
      {images.any ? (
        <Field
          {...VERBATIM}
          {...field}
          placeholder="docker.io/library/python:3.13"
          hint={`Pull it on the server first. ${ends}`}
        />
      ) : (
        <SelectField {...field} options={images.listed.map((name) => [name, name])} hint={ends} />
      )}
    </Add>
  );
}

export function RevokeDialog({
  folder,
  onClose,
  grant,
  label,
}: Props & { grant: Grant; label: string }) {
  const revoke = useMutation({ mutationFn: () => revokeGrant(folder, grant), onSuccess: onClose });
  return (
    <FormDialog
      title={`Take away ${grant.kind === 'folder' ? 'this folder' : label}?`}
      action="Take away"
      state={revoke}
      onSubmit={() => revoke.mutate()}
      onClose={onClose}
    >
      <p className="wrap-anywhere text-muted">
        {grant.kind === 'folder' && `${label} stays as it is. `}
        {grant.kind === 'variable' && 'Its value is erased. '}
        {ENDS}
      </p>
    </FormDialog>
  );
}
