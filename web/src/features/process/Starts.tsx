import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { CalendarClock, History, Pencil, Plus, Trash2 } from 'lucide-react';
import { use, useState } from 'react';
import { type Schedule, schedulesQuery } from '@/api/schedules';
import type { Project } from '@/api/types';
import { Firings, ScheduleState } from '@/shared/Firings';
import { toProject } from '@/shared/links';
import { ScheduleField } from '@/shared/ScheduleField';
import { defaultTiming } from '@/shared/timing';
import { Button } from '@/ui/Button';
import { Dialog } from '@/ui/Dialog';
import { LongField } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';
import { Menu } from '@/ui/Menu';
import { ReadOnly } from '@/ui/ReadOnly';
import { Card, CardRow, Section } from '@/ui/Section';
import { Switch } from '@/ui/Switch';
import type { DraftStart } from './draft';
import { LOCAL } from './local';
import { TimingWords } from './TimingWords';
import { WebhookRow } from './WebhookRow';

interface Props {
  project: Project;
  /** Whether the server has it as a workflow. */
  isSaved: boolean;
  starts: DraftStart[];
  onChange: (starts: DraftStart[]) => void;
}

export function Starts({ project, isSaved, starts, onChange }: Props) {
  const schedules = useQuery(schedulesQuery(project.id)).data;
  const [adding, setAdding] = useState(false);
  return (
    <Section
      title="Starts"
      lead={
        <>
          Anyone who takes part can start a task under{' '}
          <Link {...toProject(project, 'tasks')} className="link">
            Tasks
          </Link>
          . A schedule or another program can, too.
        </>
      }
      action={
        <Button changes icon={Plus} onClick={() => setAdding(true)}>
          Add a schedule
        </Button>
      }
    >
      <Card>
        {starts.map((start, index) => (
          <Row
            key={start.id ?? index}
            start={start}
            saved={schedules?.find(({ id }) => id === start.id)}
            onChange={(changed) => onChange(starts.with(index, changed))}
            onRemove={() => onChange(starts.toSpliced(index, 1))}
          />
        ))}
        <WebhookRow project={project.id} isPossible={isSaved} />
      </Card>
      {adding && (
        <StartDialog
          start={{ request: '', schedule: defaultTiming(), on: true }}
          onDone={(start) => onChange([...starts, start])}
          onClose={() => setAdding(false)}
        />
      )}
    </Section>
  );
}

interface RowProps {
  start: DraftStart;
  saved?: Schedule;
  onChange: (start: DraftStart) => void;
  onRemove: () => void;
}

function Row({ start, saved, onChange, onRemove }: RowProps) {
  const [dialog, setDialog] = useState<'edit' | 'history'>();
  const close = () => setDialog(undefined);
  const readOnly = use(ReadOnly);
  return (
    <div role="group" aria-label={start.request}>
      <CardRow
        icon={<CalendarClock className="text-muted" />}
        title={<span className="line-clamp-2">{start.request}</span>}
        detail={
          <>
            <TimingWords timing={start.schedule} />
            {saved && <ScheduleState schedule={saved} />}
          </>
        }
      >
        <div className="ml-auto flex items-center gap-3">
          <Switch
            label="On"
            on={start.on}
            disabled={readOnly}
            onChange={(on) => onChange({ ...start, on })}
          />
          <Menu
            label="Schedule actions"
            items={[
              { label: 'Edit', icon: Pencil, run: () => setDialog('edit') },
              !!saved && {
                label: 'History',
                icon: History,
                run: () => setDialog('history'),
                harmless: true,
              },
              { label: 'Remove', icon: Trash2, run: onRemove },
            ].filter((item) => item !== false)}
          />
        </div>
      </CardRow>
      {dialog === 'edit' && <StartDialog start={start} onDone={onChange} onClose={close} />}
      {dialog === 'history' && saved && (
        <Dialog title="History" onClose={close}>
          <Firings folder={saved.folder} id={saved.id} />
        </Dialog>
      )}
    </div>
  );
}

interface DialogProps {
  start: DraftStart;
  onDone: (start: DraftStart) => void;
  onClose: () => void;
}

function StartDialog({ start, onDone, onClose }: DialogProps) {
  const [schedule, setSchedule] = useState(start.schedule);
  return (
    <FormDialog
      title="Start a task on a schedule"
      action="Done"
      state={LOCAL}
      onSubmit={(field) => {
        onDone({ ...start, request: field('request'), schedule });
        onClose();
      }}
      onClose={onClose}
    >
      <LongField
        label="Request"
        name="request"
        rows={3}
        defaultValue={start.request}
        hint="What each task is asked to do. The next one starts only once the last has ended."
      />
      <ScheduleField value={schedule} onChange={setSchedule} />
    </FormDialog>
  );
}
