import { useMutation, useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { Plus } from 'lucide-react';
import { useState } from 'react';
import { type Connector, connectorsQuery } from '@/api/connectors';
import { connectUnderstory, setMemoryConnector } from '@/api/memory-connector';
import type { Agent, Schemas } from '@/api/types';
import { withFields } from '@/lib/form';
import { useAction } from '@/shared/useAction';
import { Button } from '@/ui/Button';
import { Field, LongField } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';
import { Notice } from '@/ui/Notice';
import { Options } from '@/ui/Options';
import { Settable } from '@/ui/ReadOnly';
import { Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';

const FILE = { value: 'file', label: 'MEMORY.md', detail: 'An index in its home, with memory/.' };

/** Where an agent keeps what it remembers: in its home, or with a connector. */
export function MemoryConnector({ agent }: { agent: Agent }) {
  const query = useQuery(connectorsQuery);
  const holder = query.data?.find(({ id }) => id === agent.memory?.connectorId);
  const [connecting, setConnecting] = useState(false);
  // Held here, because a radio button that is not set within its click springs back.
  const [picked, setPicked] = useState<string>();
  const instructions = agent.memory?.instructions;
  const pick = useAction(
    (id: string) =>
      setMemoryConnector(agent.id, { connector: id === FILE.value ? null : id, instructions }),
    agent.id,
  );
  return (
    <Settable>
      <Section
        title="Memory"
        lead="A connector can hold this agent’s memory, and its MEMORY.md is then left out. No file is touched. New chats get a change at once, and open ones after /reload."
        action={
          <Button changes icon={Plus} onClick={() => setConnecting(true)}>
            Connect Understory
          </Button>
        }
      >
        <Loaded query={query}>
          {(connectors) => (
            <Options
              label="Kept in"
              options={[FILE, ...connectors.map(option)]}
              value={picked ?? holder?.id ?? FILE.value}
              onChange={(id) => {
                setPicked(id);
                pick.mutate(id, { onSettled: () => setPicked(undefined) });
              }}
            />
          )}
        </Loaded>
        {holder?.error && <Notice tone="warn">{`${holder.name}: ${holder.error}`}</Notice>}
        <p className="pt-1">
          <Link to="/connectors/{-$connector}" params={{ connector: undefined }} className="link">
            Manage connectors
          </Link>
        </p>
      </Section>
      {holder && <Instructions agent={agent} holder={holder} />}
      {connecting && <Understory agent={agent} onClose={() => setConnecting(false)} />}
    </Settable>
  );
}

function option({ id, name, description, tools }: Connector) {
  const detail = description || tools.map(({ title }) => title).join(', ');
  return { value: id, label: name, detail: detail || 'It has listed no tools yet.' };
}

function Instructions({ agent, holder }: { agent: Agent; holder: Connector }) {
  const save = useMutation({
    mutationFn: (instructions: string) =>
      setMemoryConnector(agent.id, { connector: holder.id, instructions }),
  });
  return (
    <form
      className="space-y-3"
      onChange={() => save.reset()}
      onSubmit={withFields((field) => save.mutate(field('instructions')))}
    >
      <LongField
        optional
        name="instructions"
        label={`How to use ${holder.name}`}
        defaultValue={agent.memory?.instructions}
        hint="The agent is already told when to look things up and what to record. Add what is particular to you."
      />
      {save.error && <Notice tone="bad">{save.error.message}</Notice>}
      <div className="flex items-center gap-3">
        <Button changes type="submit" busy={save.isPending}>
          Save
        </Button>
        <p role="status" className="text-muted">
          {save.isSuccess && 'Saved'}
        </p>
      </div>
    </form>
  );
}

function Understory({ agent, onClose }: { agent: Agent; onClose: () => void }) {
  const connect = useMutation({
    mutationFn: (server: Schemas['NewUnderstory']) => connectUnderstory(agent.id, server),
    onSuccess: onClose,
  });
  return (
    <FormDialog
      title="Connect Understory"
      action="Connect"
      state={connect}
      onSubmit={(field) => connect.mutate({ url: field('url'), token: field('token') })}
      onClose={onClose}
    >
      <p className="text-muted">
        Understory is a memory server that you run yourself, with a model of its own.
      </p>
      <Field
        autoFocus
        name="url"
        type="url"
        label="Address"
        defaultValue="http://localhost:3800/mcp"
        hint="As Workstead’s server reaches it."
      />
      <Field optional name="token" type="password" label="Token" hint="Its AUTH_TOKEN." />
    </FormDialog>
  );
}
