import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { clsx } from 'clsx';
import { Activity, Eye } from 'lucide-react';
import { documentQuery, homeText } from '@/api/documents';
import { changeHeartbeat, heartbeatQuery, type Heartbeat as State } from '@/api/routines';
import { isGoing, runNow } from '@/api/schedules';
import type { Agent, Schemas } from '@/api/types';
import { plural } from '@/lib/format';
import { Editor } from '@/shared/Editor';
import { Firings, ScheduleState } from '@/shared/Firings';
import { browserZone } from '@/shared/timing';
import { useAction } from '@/shared/useAction';
import { Button } from '@/ui/Button';
import { BOX } from '@/ui/Field';
import { Notice } from '@/ui/Notice';
import { Settable } from '@/ui/ReadOnly';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';
import { Switch } from '@/ui/Switch';

const INTERVALS = [5, 15, 30, 60, 120, 240, 720, 1440];

const EXAMPLE = `- deadlines.md: is anything due within two days?
- Does https://example.com/status report an outage?`;

export function Heartbeat({ agent }: { agent: Agent }) {
  return (
    <Section
      title="Heartbeat"
      lead="A regular look at what WATCH.md lists. It can only read, stays in this home, and speaks only when something needs attention."
    >
      {agent.home === 'none' ? (
        <Notice tone="info">
          This agent has no home to keep a WATCH.md in. Give it one first.
        </Notice>
      ) : (
        <AtHome agent={agent.id} />
      )}
    </Section>
  );
}

function AtHome({ agent }: { agent: string }) {
  const file = homeText(agent, 'WATCH.md');
  const version = useQuery(documentQuery(file)).data?.version;
  const query = useQuery({ ...heartbeatQuery(agent, version), placeholderData: keepPreviousData });
  return (
    <Loaded query={query}>
      {(heartbeat) => (
        <div className="space-y-5">
          <Controls agent={agent} heartbeat={heartbeat} />
          <div className="space-y-2 [&_textarea]:h-36">
            <h3 className="font-medium">WATCH.md</h3>
            <Editor file={file} label="WATCH.md" placeholder={EXAMPLE} />
          </div>
          {heartbeat.schedule?.last && (
            <div className="space-y-1">
              <h3 className="font-medium">History</h3>
              <Firings folder={agent} id={agent} />
            </div>
          )}
        </div>
      )}
    </Loaded>
  );
}

function Controls({ agent, heartbeat }: { agent: string; heartbeat: State }) {
  const { schedule, idle } = heartbeat;
  const change = (change: Schemas['HeartbeatChange']) =>
    changeHeartbeat(agent, { ...change, timeZone: schedule ? undefined : browserZone() });
  const save = useAction(change, agent);
  const look = useAction(async () => {
    if (!schedule) await change({});
    await runNow({ folder: agent, id: agent });
  });
  const coming = save.isPending ? save.variables : {};
  const isOn = coming.isOn ?? heartbeat.isOn;
  const minutes = coming.everyMinutes ?? heartbeat.everyMinutes;
  return (
    <Card>
      <CardRow
        icon={<Activity className={isOn ? 'text-accent' : 'text-muted'} />}
        title={isOn ? 'On' : 'Off'}
        detail={idle ?? (schedule && <ScheduleState schedule={schedule} />)}
      >
        <Settable>
          <div className="ml-auto flex items-center gap-3">
            <Button
              changes
              look="quiet"
              icon={Eye}
              busy={look.isPending}
              disabled={!!idle || (!!schedule && isGoing(schedule))}
              onClick={() => look.mutate()}
            >
              Look now
            </Button>
            <select
              aria-label="Interval"
              value={minutes}
              onChange={({ target }) => save.mutate({ everyMinutes: Number(target.value) })}
              className={clsx(BOX, 'h-8 w-auto! py-0!')}
            >
              {[...new Set([...INTERVALS, minutes])]
                .sort((a, b) => a - b)
                .map((each) => (
                  <option key={each} value={each}>
                    Every{' '}
                    {(each % 60 ? plural(each, 'minute') : plural(each / 60, 'hour')).replace(
                      /^1 /,
                      '',
                    )}
                  </option>
                ))}
            </select>
            <Switch label="Heartbeat" on={isOn} onChange={(isOn) => save.mutate({ isOn })} />
          </div>
        </Settable>
      </CardRow>
    </Card>
  );
}
