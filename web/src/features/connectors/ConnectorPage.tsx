import { useMutation } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { LogIn, LogOut, Pencil, RefreshCw, Trash2 } from 'lucide-react';
import { use, useState } from 'react';
import { beginSignIn, type Connector, signOut, testConnector } from '@/api/connectors';
import { useAction } from '@/shared/useAction';
import { Badge } from '@/ui/Badge';
import { Button } from '@/ui/Button';
import { Menu } from '@/ui/Menu';
import { Notice } from '@/ui/Notice';
import { Page, PageBody } from '@/ui/Page';
import { ReadOnly } from '@/ui/ReadOnly';
import { Card, CardRow, Section } from '@/ui/Section';
import { DeleteDialog, EditDialog, SecretDialog } from './Dialogs';
import { Reach } from './Reach';
import { serverLine, State, toConnector } from './State';
import { UsedIn } from './UsedIn';

interface Props {
  connector: Connector;
}

export function ConnectorPage({ connector }: Props) {
  const [dialog, setDialog] = useState<'edit' | 'delete'>();
  const close = () => setDialog(undefined);
  const leave = useAction(() => signOut(connector.id));
  const isLocked = use(ReadOnly) || !connector.canChange;
  const items = [
    { label: 'Edit', icon: Pencil, run: () => setDialog('edit') },
    connector.signedIn && { label: 'Sign out', icon: LogOut, run: leave.mutate },
    { label: 'Delete', icon: Trash2, run: () => setDialog('delete') },
  ].filter((item) => item !== false);
  return (
    <Page
      title={connector.name}
      parent={<Link {...toConnector()}>Connectors</Link>}
      actions={!isLocked && <Menu label="Connector actions" items={items} />}
    >
      <PageBody>
        <Status connector={connector} />
        <ReadOnly value={isLocked}>
          {connector.secrets.length > 0 && <Secrets connector={connector} />}
        </ReadOnly>
        <UsedIn connector={connector} />
        <ReadOnly value={isLocked}>
          {connector.server.type === 'stdio' && <Reach connector={connector} />}
        </ReadOnly>
        <Tools connector={connector} />
      </PageBody>
      {dialog === 'edit' && <EditDialog connector={connector} onClose={close} />}
      {dialog === 'delete' && <DeleteDialog connector={connector} onClose={close} />}
    </Page>
  );
}

const REMARKS: Partial<Record<Connector['state'], string>> = {
  starting: 'A first start can take a few minutes, if the program has to be downloaded.',
  ready: 'It connects when an agent calls it.',
};

/** How Node.js, Python and the shell say that a file is missing. */
const NOT_FOUND = /Cannot find module|No such file|ENOENT/;

function Status({ connector }: Props) {
  const { id, state, error, server, signedIn, canChange } = connector;
  const test = useAction(() => testConnector(id));
  const signIn = useMutation({ mutationFn: () => beginSignIn(id) });
  // Some servers refuse without saying that they want one.
  const mayWantSignIn = server.type === 'http' && state === 'failed' && !signedIn;
  const [cause, ...said] = state === 'failed' || signedIn ? (error?.split('\n') ?? []) : [];
  return (
    <section aria-label="State" className="space-y-3">
      <Card>
        <CardRow
          title={
            <span role="status" className="flex items-center gap-2">
              <State connector={connector} />
              {signedIn && state !== 'needs-sign-in' && <Badge>Signed in</Badge>}
            </span>
          }
          detail={
            <>
              <code className="line-clamp-3 text-xs/5">{serverLine(connector)}</code>
              {REMARKS[state]}
            </>
          }
        >
          <div className="flex gap-1.5">
            {canChange && (state === 'needs-sign-in' || mayWantSignIn) && (
              <Button
                look={mayWantSignIn ? 'plain' : 'primary'}
                icon={LogIn}
                busy={signIn.isPending}
                onClick={() => signIn.mutate()}
              >
                Sign in
              </Button>
            )}
            <Button changes icon={RefreshCw} busy={test.isPending} onClick={() => test.mutate()}>
              {state === 'connected' ? 'Reconnect' : 'Test'}
            </Button>
          </div>
        </CardRow>
      </Card>
      {cause && (
        <Notice tone={state === 'failed' ? 'bad' : 'warn'}>
          {cause}
          {server.type !== 'http' && NOT_FOUND.test(said.join()) && (
            <p className="mt-2">
              If the file that it misses exists, its boundary hides it. Allow its folder under
              Access, below.
            </p>
          )}
          {said.length > 0 && (
            <pre className="mt-2 text-xs/5 whitespace-pre-wrap">{said.join('\n')}</pre>
          )}
        </Notice>
      )}
      {signIn.error && <Notice tone="bad">{signIn.error.message}</Notice>}
    </section>
  );
}

function Secrets({ connector }: Props) {
  const [editing, setEditing] = useState<string>();
  return (
    <Section
      title="Secrets"
      lead="Only this connector gets them. They are never shown again, and are masked in its results."
    >
      <Card>
        {connector.secrets.map(({ name, set, optional }) => (
          <CardRow key={name} title={<code className="font-normal">{name}</code>}>
            <Badge>{set ? 'Set' : optional ? 'Default' : 'Missing'}</Badge>
            <Button
              changes
              look={set || optional ? 'plain' : 'primary'}
              aria-label={`${set ? 'Replace' : 'Enter'} ${name}`}
              onClick={() => setEditing(name)}
            >
              {set ? 'Replace' : 'Enter'}
            </Button>
          </CardRow>
        ))}
      </Card>
      {editing && (
        <SecretDialog connector={connector} name={editing} onClose={() => setEditing(undefined)} />
      )}
    </Section>
  );
}

function Tools({ connector: { tools } }: Props) {
  return (
    <Section
      title="Tools"
      lead="Agents load these when they need them. While planning or only reading, they have just the read-only ones."
    >
      <Card>
        {tools.length === 0 && (
          <CardRow title="No tools yet" detail="They are listed once it has connected." />
        )}
        {tools.map(({ name, title, description, readOnly }) => (
          <div key={name} className="px-4 py-2.5">
            <div className="flex items-center justify-between gap-2">
              <code className="text-xs font-medium wrap-anywhere">{title}</code>
              {readOnly && <Badge>Read-only</Badge>}
            </div>
            <p title={description} className="line-clamp-2 wrap-anywhere text-muted">
              {description}
            </p>
          </div>
        ))}
      </Card>
    </Section>
  );
}
