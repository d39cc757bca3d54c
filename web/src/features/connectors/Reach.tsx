import { Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { changeConnector, type Connector, type ConnectorChange } from '@/api/connectors';
import { useAction } from '@/shared/useAction';
import { useOwnsServer } from '@/shared/useOwnsServer';
import { Button, IconButton } from '@/ui/Button';
import { Settable } from '@/ui/ReadOnly';
import { Card, CardRow, Section } from '@/ui/Section';
import { Switch } from '@/ui/Switch';
import { FolderDialog, HostsDialog } from './Dialogs';

/** What a connector's program gets, beyond its own boundary. */
export function Reach({ connector }: { connector: Connector }) {
  const { id, folders, hosts } = connector;
  const [dialog, setDialog] = useState<'folder' | 'hosts'>();
  const close = () => setDialog(undefined);
  const save = useAction((change: ConnectorChange) => changeConnector(id, change), id);
  const wished = save.isPending ? save.variables.workingFolder : undefined;
  return (
    <Section
      title="Access"
      lead="Its program runs in a boundary of its own, and sees none of your files unless you allow them."
      action={
        useOwnsServer() && (
          <Button changes icon={Plus} onClick={() => setDialog('folder')}>
            Add folder
          </Button>
        )
      }
    >
      <Settable>
        <Card>
          <CardRow
            title="Working folder"
            detail="It can read and change the folder of the chat that calls it, known in its JSON as ${workspaceFolder}."
          >
            <Switch
              label="Working folder"
              on={wished ?? connector.workingFolder}
              onChange={(workingFolder) => save.mutate({ workingFolder })}
            />
          </CardRow>
          {folders.map(({ path, writable }) => (
            <CardRow
              key={path}
              title={<code className="font-normal">{path}</code>}
              detail={writable ? 'Read and write' : 'Read only'}
            >
              <IconButton
                changes
                icon={Trash2}
                label={`Take away ${path}`}
                onClick={() => save.mutate({ folders: folders.filter((it) => it.path !== path) })}
              />
            </CardRow>
          ))}
          <CardRow
            title="Network"
            detail={
              hosts.length > 0
                ? `${hosts.join(', ')} and the package registries.`
                : 'Any public host.'
            }
          >
            <Button changes onClick={() => setDialog('hosts')}>
              Limit hosts
            </Button>
          </CardRow>
        </Card>
      </Settable>
      {dialog === 'folder' && <FolderDialog connector={connector} onClose={close} />}
      {dialog === 'hosts' && <HostsDialog connector={connector} onClose={close} />}
    </Section>
  );
}
