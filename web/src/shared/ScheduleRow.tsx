import { clsx } from 'clsx';
import { ChevronRight, Play } from 'lucide-react';
import { type ReactNode, use, useState } from 'react';
import { isGoing, runNow, type Schedule } from '@/api/schedules';
import { Button } from '@/ui/Button';
import { ReadOnly } from '@/ui/ReadOnly';
import { Switch } from '@/ui/Switch';
import { Firings } from './Firings';
import { useAction } from './useAction';

interface Props {
  label: string;
  schedule: Schedule;
  /** The words on the button that fires it by hand. */
  fireLabel: string;
  cannotFire?: boolean;
  switchLabel: string;
  on: boolean;
  onSwitch: (on: boolean) => Promise<unknown>;
  menu?: ReactNode;
  /** Shown over the history. */
  details?: ReactNode;
  children: ReactNode;
}

/** A routine, a placement's sweeps or a workflow's start. It opens to its history. */
export function ScheduleRow({ schedule, ...props }: Props) {
  const [open, setOpen] = useState(false);
  const fire = useAction(() => runNow(schedule).finally(() => setOpen(true)));
  const toggle = useAction(props.onSwitch, schedule.id);
  const readOnly = use(ReadOnly);
  return (
    <div role="group" aria-label={props.label}>
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2 px-4 py-3">
        <button
          type="button"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
          className="flex min-w-0 grow basis-64 gap-2 rounded-md text-left wrap-anywhere"
        >
          <ChevronRight className={clsx('mt-0.75 size-3.5 text-muted', open && 'rotate-90')} />
          <span className="min-w-0 space-y-0.5">{props.children}</span>
        </button>
        <div className="ml-auto flex items-center gap-3">
          <Button
            changes
            look="quiet"
            icon={Play}
            busy={fire.isPending}
            disabled={isGoing(schedule) || props.cannotFire}
            onClick={() => fire.mutate()}
          >
            {props.fireLabel}
          </Button>
          <Switch
            label={props.switchLabel}
            on={toggle.isPending ? toggle.variables : props.on}
            disabled={readOnly}
            onChange={toggle.mutate}
          />
          {props.menu}
        </div>
      </div>
      {open && (
        <div className="space-y-3 px-4 pb-4 sm:pl-9.5">
          {props.details}
          <Firings folder={schedule.folder} id={schedule.id} />
        </div>
      )}
    </div>
  );
}
