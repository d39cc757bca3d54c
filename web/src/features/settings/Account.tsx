import { useMutation, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { toast } from 'sonner';
import { accountQuery, changePassword, setEmail } from '@/api/account';
import { useMe } from '@/api/session';
import type { Schemas } from '@/api/types';
import { NewPasswordField } from '@/shared/NewPasswordField';
import { Button } from '@/ui/Button';
import { Field } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';
import { Tokens } from './Tokens';

export function Account() {
  const query = useQuery(accountQuery);
  return (
    <>
      <Section title="Signing in">
        <Loaded query={query}>{(account) => <SigningIn {...account} />}</Loaded>
      </Section>
      <Tokens />
    </>
  );
}

function SigningIn(account: Schemas['Account']) {
  const { email, hasPassword } = account;
  const { ownsInstall } = useMe();
  const [changing, setChanging] = useState<'email' | 'password'>();
  const close = () => setChanging(undefined);
  return (
    <Card>
      <CardRow title="Email address" detail={email ?? 'Add one to sign in without a link.'}>
        {ownsInstall && (
          <Button onClick={() => setChanging('email')}>{email ? 'Change' : 'Add'} address</Button>
        )}
      </CardRow>
      {email && (
        <CardRow
          title="Password"
          detail={hasPassword ? 'You sign in with it and your address.' : 'Not set.'}
        >
          <Button onClick={() => setChanging('password')}>
            {hasPassword ? 'Change' : 'Set'} password
          </Button>
        </CardRow>
      )}
      {changing === 'email' && <EmailDialog {...account} onClose={close} />}
      {changing === 'password' && <PasswordDialog {...account} onClose={close} />}
    </Card>
  );
}

type DialogProps = Schemas['Account'] & { onClose: () => void };

function EmailDialog({ email, onClose }: DialogProps) {
  const save = useMutation({ mutationFn: setEmail, onSuccess: onClose });
  return (
    <FormDialog
      title="Your email address"
      action="Save"
      state={save}
      onSubmit={(field) => save.mutate(field('email'))}
      onClose={onClose}
    >
      <Field
        label="Email address"
        name="email"
        inputMode="email"
        autoComplete="email"
        defaultValue={email ?? ''}
        hint="You sign in with it. No mail is sent to confirm it."
      />
    </FormDialog>
  );
}

function PasswordDialog({ email, hasPassword, onClose }: DialogProps) {
  const save = useMutation({
    mutationFn: changePassword,
    onSuccess() {
      toast('Your password is saved.');
      onClose();
    },
  });
  return (
    <FormDialog
      title={hasPassword ? 'Change your password' : 'Set a password'}
      action="Save"
      state={save}
      onSubmit={(field) => save.mutate({ old: field('old'), new: field('password') })}
      onClose={onClose}
    >
      {hasPassword && (
        <Field
          label="Current password"
          name="old"
          type="password"
          autoComplete="current-password"
        />
      )}
      <NewPasswordField label="New password" />
      <p className="text-muted">This signs you out everywhere else. API tokens go on working.</p>
      {/* It tells a password manager whose password this is. */}
      <input hidden readOnly autoComplete="username" value={email ?? ''} />
    </FormDialog>
  );
}
