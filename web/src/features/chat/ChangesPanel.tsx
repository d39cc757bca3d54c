import { useQuery } from '@tanstack/react-query';
import { useNavigate, useSearch } from '@tanstack/react-router';
import { FileDiff } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { isUnbound } from '@/api/folders';
import { loadEarlier, logQuery } from '@/api/log';
import type { LogState } from '@/api/log-state';
import { changesQuery } from '@/api/runs';
import type { Chat } from '@/api/types';
import { formatAgo } from '@/lib/format';
import { toChanges } from '@/shared/links';
import { useAction } from '@/shared/useAction';
import { Button } from '@/ui/Button';
import { Picker } from '@/ui/Picker';
import { PickList } from '@/ui/PickList';
import { Spinner } from '@/ui/Spinner';
import { Empty, Loaded } from '@/ui/States';
import { ChangesList } from './ChangesList';
import { activeRun } from './fold';
import { type ChangingRun, changingRuns, lastChange } from './runChanges';
import { UndoButton } from './UndoButton';

const UNTITLED = 'An earlier run';

/** What one run did to files: the one in the URL, or else the latest that changed any. */
export function ChangesPanel({ chat }: { chat: Chat }) {
  // The conversation beside it shows that the log is loading, or why it failed.
  const log = useQuery(logQuery(chat.id)).data;
  return log && <Runs chat={chat} log={log} />;
}

function Runs({ chat, log: { events, earlier } }: { chat: Chat; log: LogState }) {
  const navigate = useNavigate();
  const { run: picked } = useSearch({ from: '/shell/chats/$chatId' });
  const runs = useMemo(() => changingRuns(events), [events]);
  const active = useMemo(() => activeRun(events), [events]);
  const load = useAction((before: number) => loadEarlier(chat.id, before));
  const lookEarlier = earlier !== null && (
    <Button look="quiet" busy={load.isPending} onClick={() => load.mutate(earlier)}>
      Look for earlier runs
    </Button>
  );

  const runId = picked ?? runs[0]?.id;
  if (!runId) {
    return (
      <Empty
        icon={FileDiff}
        title={lookEarlier ? 'No recent changes' : 'No changes yet'}
        action={lookEarlier}
      >
        When a run changes files, you can read what it did here, and take it back.
      </Empty>
    );
  }
  const picker = (
    <Picker label="Run" shown={runs.find(({ id }) => id === runId)?.title ?? UNTITLED}>
      {(close) => (
        <>
          <PickList
            label="Find a run"
            items={runs.map(describe)}
            value={runId}
            onPick={({ id }) => {
              close();
              // With no run named, the panel moves on to each new one.
              void navigate(toChanges(chat.id, id === runs[0]?.id ? undefined : id));
            }}
          />
          {lookEarlier && <div className="grid border-t p-1.5">{lookEarlier}</div>}
        </>
      )}
    </Picker>
  );
  return (
    <RunView chat={chat} runId={runId} active={active} asOf={lastChange(events)} picker={picker} />
  );
}

function describe({ id, title = UNTITLED, at, undone, rewound }: ChangingRun) {
  const facts = [formatAgo(at, Date.now()), undone && 'undone', rewound && 'no longer in the chat'];
  return { id, label: title, detail: facts.filter(Boolean).join(' · ') };
}

interface RunProps {
  chat: Chat;
  runId: string;
  /** The run that is going, which may be another. */
  active?: string;
  asOf?: number;
  picker: ReactNode;
}

function RunView({ chat, runId, active, asOf, picker }: RunProps) {
  const query = useQuery({
    ...changesQuery(runId, asOf),
    // The list stays while it is brought up to date, but never stands in for another run's.
    placeholderData: (changes, last) => (last?.queryKey[1] === runId ? changes : undefined),
  });
  return (
    <>
      <div className="flex items-center justify-between gap-3 px-4 pt-3">
        {picker}
        {active === runId ? (
          <p className="flex items-center gap-2 text-muted">
            <Spinner className="text-accent" />
            Running
          </p>
        ) : (
          !!query.data?.files.length && (
            <UndoButton
              chat={chat}
              runId={runId}
              undone={query.data.undone}
              disabled={!!active || isUnbound(chat)}
            />
          )
        )}
      </div>
      <div className="space-y-3 px-4 py-3">
        <Loaded query={query}>{(changes) => <ChangesList key={runId} changes={changes} />}</Loaded>
      </div>
    </>
  );
}
