import { type ReactNode, useRef } from 'react';
import type { Approval } from '@/api/inbox';
import { ApprovalCard } from './ApprovalCard';
import { useArmed } from './useArmed';

interface Props {
  approvals: Approval[];
  source?: (approval: Approval) => ReactNode;
}

/** Cards that never take the focus, and hand it back once they are answered. */
export function ApprovalList({ approvals, source }: Props) {
  const armed = useArmed(approvals);
  const cameFrom = useRef<HTMLElement>(null);
  function handBack() {
    const focused = document.activeElement;
    if (focused === document.body || focused?.closest('[data-approvals]'))
      cameFrom.current?.focus();
  }

  return (
    <div
      data-approvals
      className="space-y-3"
      onFocusCapture={({ currentTarget, relatedTarget }) => {
        if (relatedTarget instanceof HTMLElement && !currentTarget.contains(relatedTarget))
          cameFrom.current = relatedTarget;
      }}
    >
      {approvals.map((approval) => (
        <ApprovalCard
          key={approval.id}
          approval={approval}
          source={source?.(approval)}
          armed={armed}
          onDecided={handBack}
        />
      ))}
    </div>
  );
}
