import type { Process } from '@/api/process';
import type { Timing } from '@/api/schedules';
import type { Schemas } from '@/api/types';
import { stored } from '@/lib/stored';
import { defaultTiming } from '@/shared/timing';

export type Review = Pick<Schemas['ShownReview'], 'people' | 'role'>;

export interface DraftPlacement {
  id?: string;
  agent: string;
  /** These two are kept in a workflow too, so that a look at the other type loses nothing. */
  schedule: Timing;
  sweeps: boolean;
}

export interface DraftStep {
  /** It stays with the step as it moves, and so does the focus. */
  key: number;
  name: string;
  parallel: boolean;
  placements: DraftPlacement[];
  review?: Review | null;
}

export type DraftStart = Omit<Schemas['ShownStart'], 'id'> & { id?: string };

export interface Draft {
  type: Process['type'];
  steps: DraftStep[];
  starts: DraftStart[];
  /** The version that was opened. */
  version?: number;
}

/** What is edited stays in the browser until it is saved. */
export const keptDraft = (project: string) => stored<Draft | null>(`process.${project}`, null);

export const newPlacement = (agent: string): DraftPlacement => ({
  agent,
  schedule: defaultTiming(),
  sweeps: false,
});

export function newStep(steps: DraftStep[], isReview: boolean): DraftStep {
  const key = Math.max(-1, ...steps.map((step) => step.key)) + 1;
  const name = isReview && steps.every((step) => step.name !== 'Review') ? 'Review' : '';
  return { key, name, parallel: false, placements: [], review: isReview ? { people: [] } : null };
}

export const draftOf = ({ type, steps, starts, version }: Process): Draft => ({
  type,
  version,
  starts,
  steps: steps.map(({ name, parallel, placements, review }, key) => ({
    key,
    name,
    parallel,
    review: review && { people: review.people, role: review.role },
    placements: placements.map(({ id, agent, schedule, sweeps }) => ({
      id,
      agent,
      schedule: schedule ?? defaultTiming(),
      sweeps,
    })),
  })),
});

export const takesTasks = ({ type, steps }: Draft | Process) =>
  type === 'workflow' && steps.length > 0;

export const changeOf = (draft: Draft): Schemas['ProcessChange'] => ({
  type: draft.type,
  version: draft.version,
  starts: takesTasks(draft) ? draft.starts : [],
  steps: draft.steps.map(({ name, parallel, placements, review }) => ({
    name,
    parallel,
    review,
    placements:
      draft.type === 'cycle' ? placements : placements.map(({ id, agent }) => ({ id, agent })),
  })),
});
