import { Link } from '@tanstack/react-router';
import { ArrowUp, Bot, Pencil, X } from 'lucide-react';
import { useState } from 'react';
import { useAgent } from '@/api/folders';
import type { Process } from '@/api/process';
import { Avatar } from '@/shared/Avatar';
import { toAgent } from '@/shared/links';
import { ScheduleField } from '@/shared/ScheduleField';
import { Button, IconButton } from '@/ui/Button';
import { FormDialog } from '@/ui/FormDialog';
import { Switch } from '@/ui/Switch';
import { type DraftPlacement, type DraftStep, newPlacement } from './draft';
import { LOCAL } from './local';
import { PlaceAgent } from './PlaceAgent';
import { TimingWords } from './TimingWords';

interface Props {
  type: Process['type'];
  step: DraftStep;
  saved: Process;
  onChange: (change: Partial<DraftStep>) => void;
}

export function Placements({ type, step: { placements, parallel }, saved, onChange }: Props) {
  const set = (next: DraftPlacement[]) => onChange({ placements: next });
  const known = saved.steps.flatMap((step) => step.placements);
  const isSeveral = type === 'workflow' && placements.length > 1;
  return (
    <div className="py-1.5">
      {placements.map((placement, index) => (
        <Row
          key={placement.agent}
          placement={placement}
          problem={known.find(({ agent }) => agent === placement.agent)?.problem}
          sweeps={type === 'cycle'}
          onChange={(change) => set(placements.with(index, { ...placement, ...change }))}
          onRemove={() => set(placements.toSpliced(index, 1))}
          onEarlier={
            isSeveral && !parallel && index > 0
              ? () => set(placements.toSpliced(index, 1).toSpliced(index - 1, 0, placement))
              : undefined
          }
        />
      ))}
      <div className="flex flex-wrap items-center gap-x-4 pr-3 pl-1">
        <PlaceAgent
          placed={placements.map(({ agent }) => agent)}
          onPlace={(agent) => set([...placements, newPlacement(agent)])}
        />
        {isSeveral && (
          <div className="ml-auto flex min-h-8 items-center gap-2 text-muted">
            In parallel
            <Switch
              label="In parallel"
              on={parallel}
              onChange={(on) => onChange({ parallel: on })}
            />
          </div>
        )}
      </div>
    </div>
  );
}

interface RowProps {
  placement: DraftPlacement;
  problem?: string | null;
  /** Whether it has a schedule to show. */
  sweeps: boolean;
  onChange: (change: Partial<DraftPlacement>) => void;
  onRemove: () => void;
  onEarlier?: () => void;
}

function Row({ placement, problem, sweeps, onChange, onRemove, onEarlier }: RowProps) {
  const agent = useAgent(placement.agent);
  const name = agent?.name ?? 'Missing agent';
  const [timing, setTiming] = useState<DraftPlacement['schedule']>();
  const close = () => setTiming(undefined);
  return (
    <div role="group" aria-label={name} className="py-1.5 pr-2 pl-4">
      <div className="flex items-start gap-2.5">
        <div className="mt-0.5">
          {agent ? <Avatar agent={agent} /> : <Bot className="text-warn" />}
        </div>
        <div className="min-w-0 grow">
          <p className="truncate font-medium">
            {agent ? (
              <Link {...toAgent(agent)} className="hover:underline">
                {name}
              </Link>
            ) : (
              name
            )}
          </p>
          {problem ? (
            <p className="text-warn">{problem}</p>
          ) : (
            <p className="line-clamp-1 wrap-anywhere text-muted">
              {agent?.goal === ''
                ? 'It has no goal yet. Give it one, so that it knows what to do here.'
                : agent?.goal}
            </p>
          )}
        </div>
        {onEarlier && (
          <IconButton changes icon={ArrowUp} label="Take its turn earlier" onClick={onEarlier} />
        )}
        <IconButton changes icon={X} label="Take off this step" onClick={onRemove} />
      </div>
      {sweeps && (
        <div className="mt-1.5 flex items-center gap-1 pl-6.5">
          <Switch
            label="Sweeps"
            on={placement.sweeps}
            onChange={(on) => onChange({ sweeps: on })}
          />
          <Button
            look="quiet"
            title="Change the schedule"
            className="min-w-0 shrink! px-2! font-normal!"
            onClick={() => setTiming(placement.schedule)}
          >
            <span className="truncate">
              {!placement.sweeps && 'Off · '}
              <TimingWords timing={placement.schedule} />
            </span>
            <Pencil className="size-3" />
          </Button>
        </div>
      )}
      {timing && (
        <FormDialog
          title={`When ${name} sweeps`}
          action="Done"
          state={LOCAL}
          onSubmit={() => {
            onChange({ schedule: timing });
            close();
          }}
          onClose={close}
        >
          <ScheduleField value={timing} onChange={setTiming} />
        </FormDialog>
      )}
    </div>
  );
}
