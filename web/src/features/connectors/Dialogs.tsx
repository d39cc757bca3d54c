import { useMutation } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import { type ReactNode, useState } from 'react';
import {
  addConnectors,
  changeConnector,
  type Connector,
  type ConnectorChange,
  deleteConnector,
} from '@/api/connectors';
import { Dialog } from '@/ui/Dialog';
import { Field, FieldRow, LongField } from '@/ui/Field';
import { Form } from '@/ui/Form';
import { Switch } from '@/ui/Switch';
import { toConnector } from './State';

/** Some browsers send what is typed to a spelling service. */
const VERBATIM = { spellCheck: false, autoCapitalize: 'off', autoCorrect: 'off' };

const EXAMPLE = `{
  "mcpServers": {
    "memory": {
      "command": "npx",
      "args": ["-y", "@modelcontextprotocol/server-memory"]
    }
  }
}`;

type Fields = (name: string) => string;

interface Props {
  connector: Connector;
  onClose: () => void;
}

interface SubmittingProps {
  title: string;
  action: string;
  danger?: boolean;
  submit: (field: Fields) => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

function Submitting({ title, submit, onClose, ...form }: SubmittingProps) {
  // With no time in the cache, no secret stays in memory once the dialog has closed.
  const state = useMutation({ mutationFn: submit, onSuccess: onClose, gcTime: 0 });
  return (
    <Dialog title={title} onClose={onClose}>
      <Form {...form} state={state} onCancel={onClose} onSubmit={state.mutate} />
    </Dialog>
  );
}

function Change(
  props: Props & { title: string; change: (field: Fields) => ConnectorChange; children: ReactNode },
) {
  const { connector, change, ...dialog } = props;
  return (
    <Submitting
      {...dialog}
      action="Save"
      submit={(field) => changeConnector(connector.id, change(field))}
    />
  );
}

function JsonField(props: {
  label: string;
  hint: string;
  placeholder?: string;
  defaultValue?: string;
}) {
  return (
    <div className="[&_textarea]:font-mono [&_textarea]:pointer-fine:text-xs/5">
      <LongField {...VERBATIM} {...props} name="config" rows={9} />
    </div>
  );
}

export function AddDialog({ onClose }: { onClose: () => void }) {
  const navigate = useNavigate();
  async function add(field: Fields) {
    const [first, second] = await addConnectors(field('config'), field('name') || undefined);
    if (!second) await navigate(toConnector(first?.slug));
  }
  return (
    <Submitting title="Add a connector" action="Add" submit={add} onClose={onClose}>
      <JsonField
        label="JSON or address"
        hint="Paste it from the server’s instructions or from another app. Keys in it are sealed."
        placeholder={EXAMPLE}
      />
      <Field optional label="Name" name="name" hint="In place of the one in the JSON." />
    </Submitting>
  );
}

export function EditDialog(props: Props) {
  const { name, description, server, timeout } = props.connector;
  return (
    <Change
      {...props}
      title={`Edit ${name}`}
      change={(field) => ({
        name: field('name'),
        description: field('description'),
        config: field('config'),
        timeout: Number(field('timeout')),
      })}
    >
      <Field label="Name" name="name" defaultValue={name} />
      <Field
        optional
        label="Description"
        name="description"
        hint="Tells agents when to use it."
        defaultValue={description}
      />
      <JsonField
        label="JSON"
        hint="${NAME} stands for a secret. A change here signs it out."
        defaultValue={JSON.stringify(server, null, 2)}
      />
      <Field
        label="Time-out"
        name="timeout"
        type="number"
        min={1}
        hint="Seconds that a call may go with no sign of life."
        defaultValue={timeout}
      />
    </Change>
  );
}

export function SecretDialog({ name, ...props }: Props & { name: string }) {
  return (
    <Change
      {...props}
      title={`Value for ${name}`}
      change={(field) => ({ secrets: { [name]: field('value') } })}
    >
      <LongField {...VERBATIM} label="Value" name="value" rows={2} />
    </Change>
  );
}

export function FolderDialog(props: Props) {
  const [writable, setWritable] = useState(false);
  const withFolder = (path: string) => [
    ...props.connector.folders.filter((it) => it.path !== path),
    { path, writable },
  ];
  return (
    <Change
      {...props}
      title="Add a folder"
      change={(field) => ({ folders: withFolder(field('path')) })}
    >
      <Field {...VERBATIM} label="Folder" name="path" hint="Its full path on the server." />
      <FieldRow label="Writable" hint="Undo does not cover it.">
        <Switch label="Writable" on={writable} onChange={setWritable} />
      </FieldRow>
    </Change>
  );
}

export function HostsDialog(props: Props) {
  return (
    <Change
      {...props}
      title="Limit hosts"
      change={(field) => ({ hosts: field('hosts').match(/[^\s,]+/g) ?? [] })}
    >
      <LongField
        {...VERBATIM}
        optional
        label="Hosts"
        name="hosts"
        hint="One on each line, such as api.github.com or *.example.com. With none, it reaches any public host."
        defaultValue={props.connector.hosts.join('\n')}
      />
    </Change>
  );
}

export function DeleteDialog({ connector: { id, name }, onClose }: Props) {
  const navigate = useNavigate();
  async function remove() {
    await deleteConnector(id);
    await navigate(toConnector());
  }
  return (
    <Submitting
      danger
      title={`Delete ${name}?`}
      action="Delete connector"
      submit={remove}
      onClose={onClose}
    >
      <p>
        Every chat loses its tools. Its secrets, and whatever its program has stored, are gone for
        good.
      </p>
    </Submitting>
  );
}
