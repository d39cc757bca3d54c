import { useQuery } from '@tanstack/react-query';
import { CalendarClock, Check, CircleMinus } from 'lucide-react';
import { useState } from 'react';
import { isNotFound } from '@/api/client';
import { changeRoutine, deleteRoutine, type Routine, routineQuery } from '@/api/routines';
import { Button } from '@/ui/Button';
import { Scroller } from '@/ui/Scroller';
import { Loaded } from '@/ui/States';
import { Exact } from './Exact';
import { RoutineDialog } from './RoutineDialog';
import { useAction } from './useAction';

/** A routine that an agent has proposed, with the buttons to decide, or what became of it. */
export function ProposedRoutineCard({ routineId }: { routineId: string }) {
  const query = useQuery(routineQuery(routineId));
  if (isNotFound(query.error)) {
    return (
      <p className="flex items-center gap-2 text-muted">
        <CircleMinus /> This routine was declined or deleted.
      </p>
    );
  }
  return (
    <Loaded query={query}>
      {(routine) =>
        routine.target.proposedIn ? (
          <Decide routine={routine} />
        ) : (
          <p className="flex items-center gap-2 text-muted">
            <Check className="text-good" /> Accepted: {routine.words}
          </p>
        )
      }
    </Loaded>
  );
}

export function Prompt({ routine }: { routine: Routine }) {
  return (
    <div className="overflow-hidden rounded-lg border bg-sunken">
      <Scroller label={`Prompt of ${routine.target.name}`} className="max-h-48">
        <p className="px-3 py-2 wrap-anywhere whitespace-pre-wrap">
          <Exact text={routine.target.prompt} />
        </p>
      </Scroller>
    </div>
  );
}

function Decide({ routine }: { routine: Routine }) {
  const [editing, setEditing] = useState(false);
  const accept = useAction(() => changeRoutine(routine.id, { isOn: true }));
  const decline = useAction(() => deleteRoutine(routine.id));
  return (
    <div className="space-y-3">
      <p className="flex gap-2">
        <CalendarClock className="mt-0.5 text-muted" /> {routine.words}
      </p>
      <Prompt routine={routine} />
      <p className="text-xs text-muted">
        It will run with your rights, and with no tool that its chat lacked.
      </p>
      <div className="flex flex-wrap gap-2">
        <Button changes look="primary" busy={accept.isPending} onClick={() => accept.mutate()}>
          Accept
        </Button>
        <Button changes onClick={() => setEditing(true)}>
          Edit
        </Button>
        <Button changes look="quiet" busy={decline.isPending} onClick={() => decline.mutate()}>
          Decline
        </Button>
      </div>
      {editing && (
        <RoutineDialog
          folder={routine.folder}
          routine={routine}
          onClose={() => setEditing(false)}
        />
      )}
    </div>
  );
}
