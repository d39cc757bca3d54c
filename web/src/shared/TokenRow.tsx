import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { revokeToken } from '@/api/account';
import type { Schemas } from '@/api/types';
import { Ago } from '@/ui/Ago';
import { Button } from '@/ui/Button';
import { FormDialog } from '@/ui/FormDialog';
import { CardRow } from '@/ui/Section';

type Token = Pick<Schemas['TokenRecord'], 'id' | 'name' | 'createdAt' | 'usedAt'>;

export function TokenRow({ token, children }: { token: Token; children?: ReactNode }) {
  const [revoking, setRevoking] = useState(false);
  return (
    <CardRow title={token.name} detail={<TokenUse {...token} />}>
      {children}
      <Button aria-label={`Revoke ${token.name}`} onClick={() => setRevoking(true)}>
        Revoke
      </Button>
      {revoking && <Revoke token={token} onClose={() => setRevoking(false)} />}
    </CardRow>
  );
}

export function TokenUse({ createdAt, usedAt }: Token) {
  return (
    <>
      Made <Ago time={createdAt} />, {usedAt ? 'last used ' : 'never used'}
      {usedAt && <Ago time={usedAt} />}
    </>
  );
}

function Revoke({ token, onClose }: { token: Token; onClose: () => void }) {
  const revoke = useMutation({ mutationFn: () => revokeToken(token.id), onSuccess: onClose });
  return (
    <FormDialog
      title={`Revoke ${token.name}?`}
      danger
      action="Revoke"
      state={revoke}
      onSubmit={() => revoke.mutate()}
      onClose={onClose}
    >
      <p className="text-muted">Whatever uses it is refused from now on. This cannot be undone.</p>
    </FormDialog>
  );
}
