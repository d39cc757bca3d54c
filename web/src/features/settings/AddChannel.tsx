import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { addChannel, type ChannelKind } from '@/api/channels';
import { isAtLeast, useMe } from '@/api/session';
import { Choice } from '@/ui/Choice';
import { Dialog } from '@/ui/Dialog';
import { Field } from '@/ui/Field';
import { Form } from '@/ui/Form';
import { Notice } from '@/ui/Notice';

const KINDS = [
  { value: 'email', label: 'Email' },
  { value: 'slack', label: 'Slack' },
  { value: 'ntfy', label: 'ntfy' },
] as const;

const SECRET = 'It is stored encrypted, and never shown again.';

export function AddChannel({ canEmail, onClose }: { canEmail: boolean; onClose: () => void }) {
  const me = useMe();
  const isAdmin = isAtLeast(me, 'admin');
  const [kind, setKind] = useState<ChannelKind>(canEmail ? 'email' : 'slack');
  const add = useMutation({ mutationFn: addChannel, onSuccess: onClose });
  return (
    <Dialog title="Add a channel" onClose={onClose}>
      <Choice
        label="Kind"
        options={KINDS}
        value={kind}
        onChange={(chosen) => {
          setKind(chosen);
          add.reset();
        }}
        className="mb-5 grid-cols-3"
      />
      {kind === 'email' && !canEmail ? (
        <Notice tone="info">
          {`Email needs a mail server. ${isAdmin ? 'Set one up on this page first.' : 'Ask an admin to set one up.'}`}
        </Notice>
      ) : (
        <Form
          key={kind}
          action="Add"
          state={add}
          onCancel={onClose}
          onSubmit={(field) =>
            add.mutate({ kind, address: field('address'), token: field('token') })
          }
        >
          {kind === 'email' && (
            <Field
              label="Email address"
              name="address"
              inputMode="email"
              defaultValue={me.email ?? ''}
              readOnly={!isAdmin}
              hint={isAdmin ? undefined : 'Email goes to the address of your account.'}
            />
          )}
          {kind === 'slack' && (
            <Field
              label="Webhook address"
              name="address"
              inputMode="url"
              placeholder="https://hooks.slack.com/services/…"
              hint={`An incoming webhook of Slack, or of a service that takes the same, such as Mattermost. ${SECRET}`}
            />
          )}
          {kind === 'ntfy' && (
            <>
              <Field
                label="Topic address"
                name="address"
                inputMode="url"
                placeholder="https://ntfy.sh/your-topic"
                hint={`Anyone who guesses an open topic can read it, so make it long. ${SECRET}`}
              />
              <Field
                label="Access token"
                name="token"
                type="password"
                placeholder="tk_…"
                optional
              />
            </>
          )}
        </Form>
      )}
    </Dialog>
  );
}
