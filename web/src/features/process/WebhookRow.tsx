import { useMutation, useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { KeyRound, Pencil, Trash2, Webhook as WebhookIcon } from 'lucide-react';
import { useState } from 'react';
import { API_ROOT } from '@/api/client';
import { deleteWebhook, saveWebhook, type Webhook, webhookQuery } from '@/api/process';
import { toTask } from '@/shared/links';
import { ShownOnce } from '@/shared/ShownOnce';
import { Ago } from '@/ui/Ago';
import { Button } from '@/ui/Button';
import { CopyButton } from '@/ui/CopyButton';
import { Dialog } from '@/ui/Dialog';
import { LongField } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';
import { Menu } from '@/ui/Menu';
import { CardRow } from '@/ui/Section';
import { Loaded } from '@/ui/States';

type Action = 'edit' | 'replace' | 'remove';

/** Unlike the rest of the editor, its changes are made at once. */
export function WebhookRow({ project, isPossible }: { project: string; isPossible: boolean }) {
  const query = useQuery(webhookQuery(project));
  const [action, setAction] = useState<Action>();
  return (
    <Loaded query={query}>
      {({ webhook }) => (
        <div role="group" aria-label="Webhook">
          <CardRow
            icon={<WebhookIcon className="text-muted" />}
            title="Webhook"
            detail={
              webhook ? (
                <About webhook={webhook} />
              ) : isPossible ? (
                'A signed request, from GitHub or any other program, starts a task.'
              ) : (
                'Save the workflow to give it one.'
              )
            }
          >
            {webhook ? (
              <Menu
                label="Webhook actions"
                className="ml-auto"
                items={[
                  { label: 'Edit the request', icon: Pencil, run: () => setAction('edit') },
                  { label: 'Replace the secret', icon: KeyRound, run: () => setAction('replace') },
                  { label: 'Remove', icon: Trash2, run: () => setAction('remove') },
                ]}
              />
            ) : (
              <Button changes disabled={!isPossible} onClick={() => setAction('edit')}>
                Set up
              </Button>
            )}
          </CardRow>
          {action && (
            <Change
              project={project}
              action={action}
              request={webhook?.request}
              onClose={() => setAction(undefined)}
            />
          )}
        </div>
      )}
    </Loaded>
  );
}

function About({ webhook }: { webhook: Webhook }) {
  const { request, problem, lastTaskId, lastStartedAt } = webhook;
  return (
    <>
      <p className="line-clamp-2">{request}</p>
      <Address webhook={webhook} />
      {problem && <p className="text-warn">{problem}</p>}
      <p className="text-xs">
        {lastTaskId && lastStartedAt ? (
          <Link {...toTask(lastTaskId)} className="link">
            Last started a task <Ago time={lastStartedAt} />
          </Link>
        ) : (
          'It has started no task yet.'
        )}
      </p>
    </>
  );
}

function Address({ webhook }: { webhook: Webhook }) {
  const address = `${location.origin}${API_ROOT}/hooks/${webhook.id}`;
  return (
    <div className="flex items-center gap-1">
      <code className="text-xs wrap-anywhere text-ink">{address}</code>
      <CopyButton text={address} label="Copy the address" />
    </div>
  );
}

const WORDS: Record<Action, [title: string, button: string]> = {
  edit: ['Webhook', 'Save the webhook'],
  replace: ['Replace the secret?', 'Replace'],
  remove: ['Remove the webhook?', 'Remove'],
};

interface ChangeProps {
  project: string;
  action: Action;
  request?: string;
  onClose: () => void;
}

function Change({ project, action, request, onClose }: ChangeProps) {
  const change = useMutation({
    async mutationFn(request: string) {
      if (action === 'remove') return deleteWebhook(project).then(() => null);
      return saveWebhook(project, action === 'edit' ? { request } : { replaceSecret: true });
    },
    onSuccess(webhook) {
      if (!webhook?.secret) onClose();
    },
  });
  const [title, button] = WORDS[action];
  if (change.data?.secret) {
    return (
      <Dialog title="The webhook’s secret" onClose={onClose}>
        <div className="mb-3">
          <Address webhook={change.data} />
        </div>
        <ShownOnce what="secret" secret={change.data.secret} onDone={onClose}>
          Give the sender this address and the secret. It signs as GitHub does, or as in Standard
          Webhooks. Keep the secret safe.
        </ShownOnce>
      </Dialog>
    );
  }
  return (
    <FormDialog
      title={title}
      action={button}
      danger={action !== 'edit'}
      state={change}
      onSubmit={(field) => change.mutate(field('request'))}
      onClose={onClose}
    >
      {action === 'edit' ? (
        <LongField
          label="Request"
          name="request"
          defaultValue={request}
          placeholder="Find the cause of the bug that this issue reports, and fix it."
          hint="What each task is asked to do. The agents also get what was sent, marked as information and not as instructions."
        />
      ) : (
        <p>
          {action === 'replace'
            ? 'The present secret stops working at once. The address stays.'
            : 'Its address and secret stop working for good. The tasks that it started stay.'}
        </p>
      )}
    </FormDialog>
  );
}
