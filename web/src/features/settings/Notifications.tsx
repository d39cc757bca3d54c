import { useRole } from '@/api/session';
import { canNotify, notifying, useNotifying } from '@/shared/notifying';
import { useTurnOnNotifications } from '@/shared/useTurnOnNotifications';
import { Card, CardRow, Section } from '@/ui/Section';
import { Switch } from '@/ui/Switch';
import { Channels } from './Channels';
import { MailServer } from './MailServer';

function detail(): string {
  if (!canNotify) return 'This browser offers none here. They need localhost or HTTPS.';
  if (Notification.permission === 'denied')
    return 'The browser blocks them. Allow them in its site settings first.';
  return 'When a run ends or something lands in your Inbox, unless you are looking at it. A tab must be open.';
}

export function Notifications() {
  const isAdmin = useRole('admin');
  return (
    <>
      <Browser />
      <Channels />
      {isAdmin && <MailServer />}
    </>
  );
}

function Browser() {
  const on = useNotifying();
  const turnOn = useTurnOnNotifications();
  return (
    <Section title="This browser">
      <Card>
        <CardRow title="Notify me in this browser" detail={detail()}>
          <Switch
            label="Notify me in this browser"
            on={on}
            disabled={!canNotify}
            onChange={(next) => (next ? turnOn.mutate() : notifying.set(false))}
          />
        </CardRow>
      </Card>
    </Section>
  );
}
