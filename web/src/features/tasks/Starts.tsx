import { useQuery } from '@tanstack/react-query';
import { type Process, switchSchedule } from '@/api/process';
import { schedulesQuery } from '@/api/schedules';
import { ScheduleState } from '@/shared/Firings';
import { ScheduleRow } from '@/shared/ScheduleRow';
import { Badge } from '@/ui/Badge';

/** The tasks that start by themselves, so that one who waits for them sees when, or that they are off. */
export function Starts({ project, starts }: { project: string; starts: Process['starts'] }) {
  const schedules = useQuery(schedulesQuery(project)).data;
  return (
    <section
      aria-label="Scheduled starts"
      className="mx-3 mt-3 max-h-[36%] shrink-0 divide-y overflow-y-auto rounded-xl border empty:hidden"
    >
      {starts.map(({ id, request, on }) => {
        const schedule = schedules?.find((one) => one.id === id);
        return (
          schedule && (
            <ScheduleRow
              key={id}
              label={request}
              schedule={schedule}
              fireLabel="Start now"
              switchLabel="On"
              on={on}
              onSwitch={(on) => switchSchedule(project, id, on)}
            >
              <span className="flex items-center gap-2 font-medium">
                <span className="line-clamp-1">{request}</span> {!on && <Badge>Off</Badge>}
              </span>
              <span className="block text-muted">{schedule.words}</span>
              <ScheduleState schedule={schedule} />
            </ScheduleRow>
          )
        );
      })}
    </section>
  );
}
