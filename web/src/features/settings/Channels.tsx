import { useMutation, useQuery } from '@tanstack/react-query';
import { BellRing, Hash, Mail, Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { toast } from 'sonner';
import {
  type Channel,
  channelsQuery,
  removeChannel,
  setTopics,
  testChannel,
  type Topic,
} from '@/api/channels';
import { hasCode } from '@/api/client';
import { showError, useAction } from '@/shared/useAction';
import { Ago } from '@/ui/Ago';
import { Button, IconButton } from '@/ui/Button';
import { FormDialog } from '@/ui/FormDialog';
import { Notice } from '@/ui/Notice';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';
import { AddChannel } from './AddChannel';

const ICONS = { email: Mail, slack: Hash, ntfy: BellRing };

const TOPICS: { topic: Topic; label: string }[] = [
  { topic: 'decisions', label: 'What waits for me' },
  { topic: 'failures', label: 'What fails' },
  { topic: 'words', label: 'What agents tell me' },
];

const LOCAL = /^http:\/\/(127\.|0\.0\.0\.0|\[::1?\])/;

export function Channels() {
  const query = useQuery(channelsQuery);
  const [adding, setAdding] = useState(false);
  return (
    <Section
      title="Channels"
      lead="Have your Inbox reach you when you are away. Each message is a few lines and a link."
      action={
        <Button icon={Plus} disabled={!query.data} onClick={() => setAdding(true)}>
          Add a channel
        </Button>
      }
    >
      <Loaded query={query}>
        {({ items, canEmail, origin }) => (
          <>
            <Card>
              {items.map((channel) => (
                <Row key={channel.id} channel={channel} />
              ))}
              {items.length === 0 && (
                <CardRow
                  title="Nothing is sent to you"
                  detail="Add an email address, a Slack webhook or an ntfy topic."
                />
              )}
            </Card>
            {items.length > 0 && LOCAL.test(origin) && (
              <Notice tone="info">
                {`Links lead to \`${origin}\`, which opens only on the server’s machine. Set \`public_url\` to open them on a phone.`}
              </Notice>
            )}
            {adding && <AddChannel canEmail={canEmail} onClose={() => setAdding(false)} />}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function Row({ channel: { id, kind, label, topics, lastTry } }: { channel: Channel }) {
  const Icon = ICONS[kind];
  const [removing, setRemoving] = useState(false);
  const remove = useMutation({ mutationFn: removeChannel });
  const test = useMutation({
    mutationFn: testChannel,
    onSuccess: () => toast(`Sent to ${label}.`),
    // The row says why it was not sent.
    onError: (error) => hasCode(error, 'not-sent') || showError(error),
  });
  const choose = useAction((chosen: Topic[]) => setTopics(id, chosen), id);
  const [picked, setPicked] = useState<Topic[]>();
  const chosen = picked ?? topics;
  function toggle(topic: Topic, on: boolean) {
    const next = on ? [...chosen, topic] : chosen.filter((other) => other !== topic);
    setPicked(next);
    choose.mutate(next, { onSettled: () => setPicked(undefined) });
  }
  return (
    <div role="group" aria-label={label}>
      <CardRow
        icon={<Icon className="text-muted" />}
        title={label}
        detail={
          lastTry ? (
            <>
              {lastTry.failure ? 'Not sent' : 'Last sent'} · <Ago time={lastTry.at} />
            </>
          ) : (
            'Nothing has been sent yet.'
          )
        }
      >
        <div className="flex items-center gap-1">
          <Button busy={test.isPending} onClick={() => test.mutate(id)}>
            Send a test
          </Button>
          <IconButton icon={Trash2} label="Remove" onClick={() => setRemoving(true)} />
        </div>
      </CardRow>
      <div className="space-y-3 px-4 pb-3 sm:pl-11">
        {lastTry?.failure && <Notice tone="bad">{lastTry.failure}</Notice>}
        <div className="flex flex-wrap gap-x-5">
          {TOPICS.map(({ topic, label }) => (
            <label key={topic} className="flex min-h-7 items-center gap-2">
              <input
                type="checkbox"
                className="size-4 accent-accent"
                checked={chosen.includes(topic)}
                onChange={({ target }) => toggle(topic, target.checked)}
              />
              {label}
            </label>
          ))}
        </div>
      </div>
      {removing && (
        <FormDialog
          title="Remove this channel?"
          action="Remove"
          state={remove}
          onSubmit={() => remove.mutate(id)}
          onClose={() => setRemoving(false)}
        >
          <p className="wrap-anywhere text-muted">
            Nothing more is sent to {label}, and its address is erased.
          </p>
        </FormDialog>
      )}
    </div>
  );
}
