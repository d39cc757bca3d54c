import { clsx } from 'clsx';
import { ChevronRight, Pencil, Play, Trash2 } from 'lucide-react';
import { use, useState } from 'react';
import { changeRoutine, deleteRoutine, type Routine } from '@/api/routines';
import { isGoing, runNow } from '@/api/schedules';
import type { Layer } from '@/api/tools';
import { restore } from '@/api/trash';
import { Firings, ScheduleState } from '@/shared/Firings';
import { Prompt, ProposedRoutineCard } from '@/shared/ProposedRoutineCard';
import { RoutineDialog } from '@/shared/RoutineDialog';
import { offerUndo } from '@/shared/undo';
import { useAction } from '@/shared/useAction';
import { Badge } from '@/ui/Badge';
import { Button } from '@/ui/Button';
import { Menu } from '@/ui/Menu';
import { ReadOnly } from '@/ui/ReadOnly';
import { Switch } from '@/ui/Switch';

export function RoutineRow({ routine, layer }: { routine: Routine; layer: Layer }) {
  const { id, folder, target, isOn, words } = routine;
  const [open, setOpen] = useState(false);
  const [editing, setEditing] = useState(false);
  const remove = useAction(async () => {
    await deleteRoutine(id);
    offerUndo(`Deleted “${target.name}”`, async () => {
      await restore(id);
      if (routine.nextAt) await changeRoutine(id, { isOn: true });
    });
  });
  const run = useAction(() => runNow(routine).finally(() => setOpen(true)));
  const toggle = useAction((isOn: boolean) => changeRoutine(id, { isOn }), id);
  const readOnly = use(ReadOnly);

  if (target.proposedIn) {
    return (
      <div role="group" aria-label={target.name} className="space-y-2 px-4 py-3">
        <p className="flex items-center gap-2 font-medium wrap-anywhere">
          {target.name} <Badge>Proposed</Badge>
        </p>
        <ProposedRoutineCard routineId={id} />
      </div>
    );
  }
  return (
    <div role="group" aria-label={target.name}>
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2 px-4 py-3">
        <button
          type="button"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
          className="flex min-w-0 grow basis-64 gap-2 rounded-md text-left wrap-anywhere"
        >
          <ChevronRight className={clsx('mt-0.75 size-3.5 text-muted', open && 'rotate-90')} />
          <span className="min-w-0 space-y-0.5">
            <span className="flex items-center gap-2 font-medium">
              {target.name} {!isOn && <Badge>Paused</Badge>}
            </span>
            <span className="block text-muted">{words}</span>
            <ScheduleState schedule={routine} />
          </span>
        </button>
        <div className="ml-auto flex items-center gap-3">
          <Button
            changes
            look="quiet"
            icon={Play}
            busy={run.isPending}
            disabled={isGoing(routine)}
            onClick={() => run.mutate()}
          >
            Run now
          </Button>
          <Switch
            label={`${target.name} is on`}
            on={toggle.isPending ? toggle.variables : isOn}
            disabled={readOnly}
            onChange={toggle.mutate}
          />
          <Menu
            label={`Actions for ${target.name}`}
            items={[
              { label: 'Edit', icon: Pencil, run: () => setEditing(true) },
              { label: 'Delete', icon: Trash2, run: () => remove.mutate() },
            ]}
          />
        </div>
      </div>
      {open && (
        <div className="space-y-3 px-4 pb-4 sm:pl-9.5">
          <Prompt routine={routine} />
          <Firings folder={folder} id={id} />
        </div>
      )}
      {editing && (
        <RoutineDialog
          folder={folder}
          layer={layer}
          routine={routine}
          onClose={() => setEditing(false)}
        />
      )}
    </div>
  );
}
