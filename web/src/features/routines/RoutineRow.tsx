import { Pencil, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { changeRoutine, deleteRoutine, type Routine } from '@/api/routines';
import type { Layer } from '@/api/tools';
import { restore } from '@/api/trash';
import { ScheduleState } from '@/shared/Firings';
import { Prompt, ProposedRoutineCard } from '@/shared/ProposedRoutineCard';
import { RoutineDialog } from '@/shared/RoutineDialog';
import { ScheduleRow } from '@/shared/ScheduleRow';
import { offerUndo } from '@/shared/undo';
import { useAction } from '@/shared/useAction';
import { Badge } from '@/ui/Badge';
import { Menu } from '@/ui/Menu';

export function RoutineRow({ routine, layer }: { routine: Routine; layer: Layer }) {
  const { id, folder, target, isOn, words } = routine;
  const [editing, setEditing] = useState(false);
  const remove = useAction(async () => {
    await deleteRoutine(id);
    offerUndo(`Deleted “${target.name}”`, async () => {
      await restore(id);
      if (routine.nextAt) await changeRoutine(id, { isOn: true });
    });
  });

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
    <>
      <ScheduleRow
        label={target.name}
        schedule={routine}
        fireLabel="Run now"
        switchLabel={`${target.name} is on`}
        on={isOn}
        onSwitch={(isOn) => changeRoutine(id, { isOn })}
        details={<Prompt routine={routine} />}
        menu={
          <Menu
            label={`Actions for ${target.name}`}
            items={[
              { label: 'Edit', icon: Pencil, run: () => setEditing(true) },
              { label: 'Delete', icon: Trash2, run: () => remove.mutate() },
            ]}
          />
        }
      >
        <span className="flex items-center gap-2 font-medium">
          {target.name} {!isOn && <Badge>Paused</Badge>}
        </span>
        <span className="block text-muted">{words}</span>
        <ScheduleState schedule={routine} />
      </ScheduleRow>
      {editing && (
        <RoutineDialog
          folder={folder}
          layer={layer}
          routine={routine}
          onClose={() => setEditing(false)}
        />
      )}
    </>
  );
}
