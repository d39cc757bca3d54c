import { useMutation, useQuery } from '@tanstack/react-query';
import { Pencil } from 'lucide-react';
import { useState } from 'react';
import { isAtLeast, useMe } from '@/api/session';
import { freeUpSpace, setQuota, storageQuery, type StorageUse } from '@/api/storage';
import { formatBytes } from '@/lib/format';
import { Badge } from '@/ui/Badge';
import { Button, IconButton } from '@/ui/Button';
import { Field } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';
import { Meter } from '@/ui/Meter';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';

const GB = 1024 ** 3;

export function Storage() {
  const me = useMe();
  const [freeing, setFreeing] = useState(false);
  const isAdmin = isAtLeast(me, 'admin');
  return (
    <Loaded query={useQuery(storageQuery)}>
      {({ organization, members, others }) => (
        <>
          <Section
            title={isAdmin ? 'Members' : 'Your storage'}
            lead="Files, attachments, the trash and what undo keeps. A shared workspace counts against whoever made it."
            action={<Button onClick={() => setFreeing(true)}>Free up space</Button>}
          >
            <Uses uses={members} canSet={isAdmin} />
          </Section>
          <Section title="Organization" lead="All members together, and the drive.">
            <Uses uses={[organization]} canSet={me.ownsInstall} />
          </Section>
          {others.length > 0 && (
            <Section title="Other organizations">
              <Uses uses={others} canSet />
            </Section>
          )}
          {freeing && <FreeDialog onClose={() => setFreeing(false)} />}
        </>
      )}
    </Loaded>
  );
}

function Uses({ uses, canSet }: { uses: StorageUse[]; canSet: boolean }) {
  const [editing, setEditing] = useState<StorageUse>();
  return (
    <>
      <Card>
        {uses.map((use) => (
          <Use key={use.id} use={use} onEdit={canSet ? () => setEditing(use) : undefined} />
        ))}
      </Card>
      {editing && <QuotaDialog use={editing} onClose={() => setEditing(undefined)} />}
    </>
  );
}

function Use({ use: { name, used, quota }, onEdit }: { use: StorageUse; onEdit?: () => void }) {
  if (quota == null) {
    return <CardRow title={name} detail="No quota. Only their shared workspaces are counted." />;
  }
  return (
    <CardRow title={name} detail={`${formatBytes(used)} of ${formatBytes(quota)}`}>
      <div className="flex items-center gap-3">
        {used >= quota && <Badge>Full</Badge>}
        <Meter
          label={`Storage of ${name}`}
          value={used}
          max={quota || 1}
          className="w-20 sm:w-40"
        />
        {onEdit && <IconButton icon={Pencil} label={`Set the quota of ${name}`} onClick={onEdit} />}
      </div>
    </CardRow>
  );
}

function QuotaDialog({ use, onClose }: { use: StorageUse; onClose: () => void }) {
  const save = useMutation({
    mutationFn: (typed: string) => setQuota(use.id, typed ? Math.round(Number(typed) * GB) : null),
    onSuccess: onClose,
  });
  const gigabytes = Number(((use.quota ?? 0) / GB).toPrecision(6));
  return (
    <FormDialog
      title={`Quota of ${use.name}`}
      action="Save"
      state={save}
      onSubmit={(field) => save.mutate(field('quota'))}
      onClose={onClose}
    >
      <Field
        optional
        name="quota"
        label="Quota in GB"
        hint="Leave it empty for the server’s default. A lower quota deletes nothing."
        type="number"
        min={0}
        step="any"
        defaultValue={use.isDefault ? '' : gigabytes}
        placeholder={use.isDefault ? String(gigabytes) : undefined}
      />
    </FormDialog>
  );
}

function FreeDialog({ onClose }: { onClose: () => void }) {
  const free = useMutation({ mutationFn: freeUpSpace, onSuccess: onClose });
  return (
    <FormDialog
      title="Free up space?"
      danger
      action="Remove for good"
      state={free}
      onSubmit={() => free.mutate()}
      onClose={onClose}
    >
      <p className="text-muted">
        In the workspaces that count against you, shared ones too, the trash is emptied and past
        runs can no longer be undone. If you are an admin, the drive also loses its earlier versions
        and deleted files. All other files and chats stay.
      </p>
    </FormDialog>
  );
}
