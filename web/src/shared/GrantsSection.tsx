import { useMutation, useQuery } from '@tanstack/react-query';
import { Pencil, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Folder } from '@/api/folders';
import { addGrant, type Grant, grantsQuery, imagesQuery } from '@/api/grants';
import { Badge } from '@/ui/Badge';
import { Button, IconButton } from '@/ui/Button';
import { Notice } from '@/ui/Notice';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';
import {
  FolderDialog,
  ImageDialog,
  RevokeDialog,
  TokenDialog,
  VariableDialog,
} from './GrantDialogs';
import { useOwnsServer } from './useOwnsServer';

interface Props {
  folder: string;
  grants: Grant[];
}

/** What a person has granted a project or a home, beyond its folder. */
export function GrantsSection({ folder: { id } }: { folder: Folder }) {
  const ownsServer = useOwnsServer();
  return (
    <Loaded query={useQuery(grantsQuery(id))}>
      {(grants) => (
        <>
          <ContainerImage folder={id} grants={grants} />
          <Logins folder={id} grants={grants} />
          <Variables folder={id} grants={grants.filter(({ kind }) => kind === 'variable')} />
          {ownsServer && (
            <Folders folder={id} grants={grants.filter(({ kind }) => kind === 'folder')} />
          )}
        </>
      )}
    </Loaded>
  );
}

/** Shown only where commands run in containers. */
function ContainerImage({ folder, grants }: Props) {
  const { data: images } = useQuery(imagesQuery);
  const [choosing, setChoosing] = useState(false);
  if (!images?.default) return null;
  const own = grants.find(({ kind }) => kind === 'image');
  return (
    <Section
      title="Container image"
      lead="Commands, jobs and terminals have its programs, and cannot change it."
      action={
        (images.any || images.listed.length > 0) && (
          <Button onClick={() => setChoosing(true)}>Choose image</Button>
        )
      }
    >
      <Card>
        {own && <Granted folder={folder} grant={own} detail="In place of the server’s default." />}
        {(!own || own.missing) && (
          <CardRow
            title={<code className="font-normal">{images.default}</code>}
            detail="The server’s default."
          />
        )}
      </Card>
      {choosing && (
        <ImageDialog folder={folder} images={images} onClose={() => setChoosing(false)} />
      )}
    </Section>
  );
}

function Logins({ folder, grants }: Props) {
  const ownsServer = useOwnsServer();
  const [pasting, setPasting] = useState(false);
  const add = useMutation({
    mutationFn: (kind: 'github' | 'ssh-agent') => addGrant(folder, { kind }),
  });
  const grant = (kind: 'github' | 'ssh-agent', words: string) => (
    <Button busy={add.isPending && add.variables === kind} onClick={() => add.mutate(kind)}>
      {words}
    </Button>
  );
  const github = grants.find(({ kind }) => kind === 'github');
  const ssh = grants.find(({ kind }) => kind === 'ssh-agent');
  const paste = () => {
    add.reset();
    setPasting(true);
  };
  return (
    <Section
      title="Logins"
      lead="Agents can do all that a login lets you do. They never see a key file."
    >
      <Card>
        {github ? (
          <Granted
            folder={folder}
            grant={github}
            title="GitHub"
            label="the GitHub login"
            badge="Granted"
            detail={`gh and git push act as you on ${github.name}.`}
          />
        ) : (
          <CardRow title="GitHub" detail="For gh, and git push over HTTPS.">
            <div className="flex flex-wrap gap-1.5">
              <Button onClick={paste}>Paste a token</Button>
              {ownsServer && grant('github', 'Use my GitHub login')}
            </div>
          </CardRow>
        )}
        {ssh ? (
          <Granted
            folder={folder}
            grant={ssh}
            title="SSH agent"
            label="the SSH agent"
            badge="Granted"
            detail="ssh and git push can sign in with each key in it."
          />
        ) : (
          ownsServer && (
            <CardRow
              title="SSH agent"
              detail="For ssh, and git push over SSH. Granting it ends running jobs and terminals."
            >
              {grant('ssh-agent', 'Use my SSH agent')}
            </CardRow>
          )
        )}
      </Card>
      {add.error && <Notice tone="bad">{add.error.message}</Notice>}
      {pasting && <TokenDialog folder={folder} onClose={() => setPasting(false)} />}
    </Section>
  );
}

function Variables({ folder, grants }: Props) {
  const [editing, setEditing] = useState<{ name?: string }>();
  return (
    <Section
      title="Variables"
      lead="Commands get these in their environment, and their values are masked in output."
      action={
        <Button icon={Plus} onClick={() => setEditing({})}>
          Add variable
        </Button>
      }
    >
      <Card>
        {grants.length === 0 && (
          <CardRow title="No variables" detail="Add one for an API key or a password." />
        )}
        {grants.map((grant) => (
          <Granted key={grant.name} folder={folder} grant={grant}>
            <IconButton
              icon={Pencil}
              label={`New value for ${grant.name}`}
              onClick={() => setEditing(grant)}
            />
          </Granted>
        ))}
      </Card>
      {editing && (
        <VariableDialog
          folder={folder}
          name={editing.name}
          taken={grants.map(({ name }) => name)}
          onClose={() => setEditing(undefined)}
        />
      )}
    </Section>
  );
}

function Folders({ folder, grants }: Props) {
  const [adding, setAdding] = useState(false);
  return (
    <Section
      title="Extra folders"
      lead="Commands and file tools reach these too. Undo does not cover them."
      action={
        <Button icon={Plus} onClick={() => setAdding(true)}>
          Add folder
        </Button>
      }
    >
      <Card>
        {grants.length === 0 && (
          <CardRow
            title="No extra folders"
            detail="Add one for a library or data kept elsewhere."
          />
        )}
        {grants.map((grant) => (
          <Granted
            key={grant.name}
            folder={folder}
            grant={grant}
            detail={grant.writable ? 'Read and write' : 'Read only'}
          />
        ))}
      </Card>
      {adding && <FolderDialog folder={folder} onClose={() => setAdding(false)} />}
    </Section>
  );
}

interface GrantedProps {
  folder: string;
  grant: Grant;
  /** With the label, which names it within a sentence, for a grant that does not go by its name. */
  title?: string;
  label?: string;
  badge?: string;
  detail?: string;
  children?: ReactNode;
}

function Granted({ folder, grant, title, label = grant.name, children, ...shown }: GrantedProps) {
  const [revoking, setRevoking] = useState(false);
  const badge = grant.missing ? 'Missing' : shown.badge;
  return (
    <CardRow
      title={title ?? <code className="font-normal">{grant.name}</code>}
      detail={grant.missing ? <span className="text-warn">{grant.missing}</span> : shown.detail}
    >
      {badge && <Badge>{badge}</Badge>}
      <div className="flex gap-0.5">
        {children}
        <IconButton icon={Trash2} label={`Take away ${label}`} onClick={() => setRevoking(true)} />
      </div>
      {revoking && (
        <RevokeDialog
          folder={folder}
          grant={grant}
          label={label}
          onClose={() => setRevoking(false)}
        />
      )}
    </CardRow>
  );
}
