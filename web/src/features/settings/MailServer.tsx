import { useMutation, useQuery } from '@tanstack/react-query';
import { Pencil, Trash2 } from 'lucide-react';
import { useState } from 'react';
import {
  deleteMailServer,
  mailQuery,
  type MailServer as Server,
  saveMailServer,
} from '@/api/channels';
import { Button, IconButton } from '@/ui/Button';
import { Choice } from '@/ui/Choice';
import { Field } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';

const SECURITIES = [
  { value: 'starttls', label: 'STARTTLS', port: 587 },
  { value: 'tls', label: 'TLS', port: 465 },
  { value: 'plain', label: 'Plain', port: 25 },
] as const;

const about = (security: Server['security']) => SECURITIES.find(({ value }) => value === security);

export function MailServer() {
  const query = useQuery(mailQuery);
  const [doing, setDoing] = useState<'set-up' | 'remove'>();
  const close = () => setDoing(undefined);
  const remove = useMutation({ mutationFn: deleteMailServer, onSuccess: close });
  return (
    <Section title="Mail server" lead="Everyone’s email is sent through this SMTP server.">
      <Loaded query={query}>
        {({ server }) => (
          <Card>
            <CardRow
              title={server ? `${server.host}:${server.port}` : 'No mail server'}
              detail={
                server
                  ? `${about(server.security)?.label}, from ${server.from}`
                  : 'Until there is one, no email is sent.'
              }
            >
              {server ? (
                <div className="flex gap-0.5">
                  <IconButton
                    icon={Pencil}
                    label="Change the mail server"
                    onClick={() => setDoing('set-up')}
                  />
                  <IconButton
                    icon={Trash2}
                    label="Remove the mail server"
                    onClick={() => setDoing('remove')}
                  />
                </div>
              ) : (
                <Button onClick={() => setDoing('set-up')}>Set up email</Button>
              )}
            </CardRow>
            {doing === 'set-up' && <SetUp server={server} onClose={close} />}
          </Card>
        )}
      </Loaded>
      {doing === 'remove' && (
        <FormDialog
          title="Remove the mail server?"
          action="Remove"
          state={remove}
          onSubmit={() => remove.mutate()}
          onClose={close}
        >
          <p className="text-muted">Its password is erased, and nobody gets email any more.</p>
        </FormDialog>
      )}
    </Section>
  );
}

function SetUp({ server, onClose }: { server?: Server | null; onClose: () => void }) {
  const [security, setSecurity] = useState(server?.security ?? 'starttls');
  const save = useMutation({ mutationFn: saveMailServer, onSuccess: onClose });
  const hasOwnPort = server && server.port !== about(server.security)?.port;
  return (
    <FormDialog
      title="Mail server"
      action="Test and save"
      state={save}
      onSubmit={(field) =>
        save.mutate({
          security,
          host: field('host'),
          port: Number(field('port')) || undefined,
          user: field('user'),
          password: field('password'),
          from: field('from'),
        })
      }
      onClose={onClose}
    >
      <Choice
        label="Security"
        options={SECURITIES}
        value={security}
        onChange={setSecurity}
        className="grid-cols-3"
      />
      <div className="grid grid-cols-[1fr_7rem] gap-3">
        <Field
          label="Host"
          name="host"
          defaultValue={server?.host}
          placeholder="smtp.example.com"
        />
        <Field
          label="Port"
          name="port"
          type="number"
          min={1}
          max={65535}
          defaultValue={hasOwnPort ? server.port : undefined}
          placeholder={String(about(security)?.port)}
          optional
        />
      </div>
      <Field
        label="Sender"
        name="from"
        defaultValue={server?.from}
        placeholder="workstead@example.com"
      />
      <Field label="User name" name="user" defaultValue={server?.user} optional />
      <Field
        label="Password"
        name="password"
        type="password"
        autoComplete="new-password"
        hint="Stored encrypted. Give it again with each change."
        optional
      />
    </FormDialog>
  );
}
