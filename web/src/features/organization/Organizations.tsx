import { useMutation, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { organizationsQuery, renameOrganization } from '@/api/members';
import { isAtLeast, useMe } from '@/api/session';
import { plural } from '@/lib/format';
import { Button } from '@/ui/Button';
import { Field } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';
import { nameOf } from './roles';

/** An admin's own organization, and for the install's owner the others. */
export function Organizations() {
  const me = useMe();
  const [renaming, setRenaming] = useState(false);
  if (!isAtLeast(me, 'admin')) return null;
  return (
    <>
      <Section title="Organization">
        <Card>
          <CardRow title={me.organization.name} detail="Members and invited people see this name.">
            <Button onClick={() => setRenaming(true)}>Rename</Button>
          </CardRow>
        </Card>
        {renaming && <Rename onClose={() => setRenaming(false)} />}
      </Section>
      {me.ownsInstall && <Others own={me.orgId} />}
    </>
  );
}

function Rename({ onClose }: { onClose: () => void }) {
  const { id, name } = useMe().organization;
  const rename = useMutation({
    mutationFn: (to: string) => renameOrganization(id, to),
    onSuccess: onClose,
  });
  return (
    <FormDialog
      title="Rename the organization"
      action="Rename"
      state={rename}
      onSubmit={(field) => rename.mutate(field('name'))}
      onClose={onClose}
    >
      <Field label="Name" name="name" defaultValue={name} />
    </FormDialog>
  );
}

function Others({ own }: { own: string }) {
  const query = useQuery({
    ...organizationsQuery,
    select: (all) => all.filter(({ id }) => id !== own),
  });
  if (query.isPending || query.data?.length === 0) return null;
  return (
    <Section title="Other organizations" lead="They share this server. Only you see this list.">
      <Loaded query={query}>
        {(others) => (
          <Card>
            {others.map(({ id, name, members }) => {
              const owners = members.filter(({ role }) => role === 'owner').map(nameOf);
              return (
                <CardRow
                  key={id}
                  title={name}
                  detail={owners.length > 0 ? `Owned by ${owners.join(', ')}` : 'No owner'}
                >
                  <span className="text-muted">{plural(members.length, 'member')}</span>
                </CardRow>
              );
            })}
          </Card>
        )}
      </Loaded>
    </Section>
  );
}
