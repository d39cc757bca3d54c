import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { type Acceptance, proposalQuery } from '@/api/proposals';
import type { Task } from '@/api/tasks';
import { canBeDecided } from './proposal';

export type Accepting = ReturnType<typeof useAcceptance>;

/** What a reviewer has picked of the proposal that advancing would accept. Undefined if it would accept none. */
export function useAcceptance({ history, review }: Task) {
  const id = review?.isLast && review.mayDecide ? history[review.visit]?.proposalId : undefined;
  const proposal = useQuery({ ...proposalQuery(id ?? ''), enabled: !!id }).data;
  const [chosen, choose] = useState<Acceptance>();
  return id && (!proposal || canBeDecided(proposal)) ? { chosen, choose } : undefined;
}
