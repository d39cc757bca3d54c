import { useMutation } from '@tanstack/react-query';
import { Check, CornerUpLeft, Redo2, Undo2 } from 'lucide-react';
import { useState } from 'react';
import { hasCode } from '@/api/client';
import {
  type Acceptance,
  acceptProposal,
  type Proposal,
  rejectProposal,
  sendProposalBack,
  takeProposalBack,
} from '@/api/proposals';
import { Button } from '@/ui/Button';
import { LongField } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';
import { canBeDecided, isPartial } from './proposal';
import { offerUndo } from './undo';
import { showError } from './useAction';

/** What can be done with a proposal now. One at a review is decided there. */
export function ProposalActions(props: { proposal: Proposal; acceptance?: Acceptance }) {
  const { proposal, acceptance } = props;
  const [dialog, setDialog] = useState<'send-back' | 'reject'>();
  const accept = useMutation({
    mutationFn: (chosen: Acceptance) => acceptProposal(proposal.id, chosen),
    onSuccess: () => offerUndo('Proposal accepted', () => takeProposalBack(proposal.id, 'undo')),
    onError: (error) => hasCode(error, 'copy-changed') || showError(error),
  });
  if (proposal.status === 'accepted') return <TakeBack key="undo" id={proposal.id} how="undo" />;
  if (proposal.status === 'undone') return <TakeBack key="redo" id={proposal.id} how="redo" />;
  if (!canBeDecided(proposal) || proposal.atReview) return null;
  const close = () => setDialog(undefined);
  return (
    <div className="flex flex-wrap gap-2">
      <Button
        changes
        look="primary"
        icon={Check}
        busy={accept.isPending}
        disabled={!acceptance}
        onClick={() => acceptance && accept.mutate(acceptance)}
      >
        {isPartial(acceptance) ? 'Accept selected' : 'Accept'}
      </Button>
      <Button changes icon={CornerUpLeft} onClick={() => setDialog('send-back')}>
        Send back
      </Button>
      <Button changes look="quiet" onClick={() => setDialog('reject')}>
        Reject
      </Button>
      {hasCode(accept.error, 'copy-changed') && (
        <FormDialog
          title="The copy has changed since"
          action="Accept as shown"
          state={{ isPending: false, error: null }}
          onSubmit={() => accept.mutate({ ...accept.variables, asShown: true })}
          onClose={accept.reset}
        >
          <p>{accept.error?.message}</p>
        </FormDialog>
      )}
      {dialog === 'send-back' && <SendBack id={proposal.id} onClose={close} />}
      {dialog === 'reject' && <Reject proposal={proposal} onClose={close} />}
    </div>
  );
}

function SendBack({ id, onClose }: { id: string; onClose: () => void }) {
  const send = useMutation({
    mutationFn: (comment: string) => sendProposalBack(id, comment),
    onSuccess: onClose,
  });
  return (
    <FormDialog
      title="Send this proposal back"
      action="Send back"
      state={send}
      onSubmit={(field) => send.mutate(field('comment'))}
      onClose={onClose}
    >
      <LongField
        name="comment"
        label="What should change?"
        hint="The agent goes on in the same copy, and is shown the checks that did not pass."
      />
    </FormDialog>
  );
}

function Reject({ proposal, onClose }: { proposal: Proposal; onClose: () => void }) {
  const reject = useMutation({ mutationFn: () => rejectProposal(proposal), onSuccess: onClose });
  return (
    <FormDialog
      title="Reject this proposal?"
      action="Reject"
      danger
      state={reject}
      onSubmit={() => reject.mutate()}
      onClose={onClose}
    >
      <p>
        Its copy and commits are discarded, and what its agents added to memory is retired. The
        folder stays as it is. This cannot be undone.
      </p>
    </FormDialog>
  );
}

function TakeBack({ id, how }: { id: string; how: 'undo' | 'redo' }) {
  const verb = how === 'undo' ? 'Undo' : 'Redo';
  const whole = useMutation({
    mutationFn: () => takeProposalBack(id, how),
    onError: (error) => hasCode(error, 'clash') || showError(error),
  });
  const rest = useMutation({ mutationFn: () => takeProposalBack(id, how, true) });
  return (
    <>
      <Button
        changes
        icon={how === 'undo' ? Undo2 : Redo2}
        busy={whole.isPending}
        onClick={() => whole.mutate()}
      >
        {verb}
      </Button>
      {hasCode(whole.error, 'clash') && (
        <FormDialog
          title="Some files have changed since"
          action={`${verb} the rest`}
          state={rest}
          onSubmit={() => rest.mutate()}
          onClose={whole.reset}
        >
          <p className="wrap-anywhere">{whole.error?.message}</p>
        </FormDialog>
      )}
    </>
  );
}
