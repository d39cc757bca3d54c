import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { BellRing, Inbox } from 'lucide-react';
import { type Approval, dismiss, type Notice, waits, wholeInboxQuery } from '@/api/inbox';
import { useStored } from '@/lib/stored';
import { ApprovalList } from '@/shared/ApprovalList';
import { toSettings } from '@/shared/links';
import { canNotify, notifying } from '@/shared/notifying';
import { useAction } from '@/shared/useAction';
import { useArmed } from '@/shared/useArmed';
import { useTurnOnNotifications } from '@/shared/useTurnOnNotifications';
import { Button } from '@/ui/Button';
import { Page, PageBody } from '@/ui/Page';
import { Changing } from '@/ui/ReadOnly';
import { Card, Section } from '@/ui/Section';
import { Empty, Loaded } from '@/ui/States';
import { NewsRow, NoticeCard } from './NoticeCard';
import { LinkAcross, Source } from './Source';

export function InboxPage() {
  const query = useQuery(wholeInboxQuery);
  const isEmpty = query.data?.items.length === 0 && query.data.notices.length === 0;
  return (
    <Page
      title="Inbox"
      actions={
        <Changing>
          <Link
            {...toSettings('notifications')}
            className="flex h-8 items-center gap-1.5 rounded-lg px-3 font-medium text-muted hover:bg-tint hover:text-ink"
          >
            <BellRing />
            Notifications
          </Link>
        </Changing>
      }
    >
      {isEmpty ? (
        <Empty icon={Inbox} title="Nothing waits for you">
          Approvals, reviews and proposals land here, from every workspace. So does work that fails
          while nobody is watching.
        </Empty>
      ) : (
        <PageBody>
          <Loaded query={query}>
            {({ items, notices }) => (
              <>
                <Waiting approvals={items} notices={notices.filter(waits)} />
                <News notices={notices.filter((notice) => !waits(notice))} />
              </>
            )}
          </Loaded>
        </PageBody>
      )}
      <Offer />
    </Page>
  );
}

function Waiting({ approvals, notices }: { approvals: Approval[]; notices: Notice[] }) {
  const armed = useArmed([...approvals, ...notices]);
  if (approvals.length + notices.length === 0) return null;
  return (
    <div className="space-y-3">
      {approvals.length > 0 && (
        <ApprovalList approvals={approvals} source={(approval) => <Asker {...approval} />} />
      )}
      {notices.map((notice) => (
        <NoticeCard key={notice.id} notice={notice} armed={armed} />
      ))}
    </div>
  );
}

function Asker({ folderName, chatId, chatTitle, workspaceId, createdAt }: Approval) {
  return (
    <Source workspaceId={workspaceId} folderName={folderName} time={createdAt}>
      {chatId && (
        <LinkAcross workspaceId={workspaceId} path={`/chats/${chatId}`} className="truncate link">
          {chatTitle ?? 'Chat'}
        </LinkAcross>
      )}
    </Source>
  );
}

function News({ notices }: { notices: Notice[] }) {
  const { mutate } = useAction(dismiss);
  if (notices.length === 0) return null;
  return (
    <Section
      title="News"
      action={
        <Button look="quiet" onClick={() => mutate(notices)}>
          Dismiss all
        </Button>
      }
    >
      <Card>
        {notices.map((notice) => (
          <NewsRow key={notice.id} notice={notice} onDismiss={() => mutate([notice])} />
        ))}
      </Card>
    </Section>
  );
}

/** Made until the person has said yes or no, here, in Settings or to the browser. */
function Offer() {
  const answered = useStored(notifying) !== null;
  const turnOn = useTurnOnNotifications();
  if (answered || !canNotify || Notification.permission === 'denied') return null;
  return (
    <div className="flex shrink-0 flex-wrap items-center justify-center gap-x-2 gap-y-1 border-t px-4 py-2 text-center text-muted">
      Get a notification when a run ends or needs you.
      <div>
        <Button look="quiet" className="text-accent!" onClick={() => turnOn.mutate()}>
          Turn on
        </Button>
        <Button look="quiet" onClick={() => notifying.set(false)}>
          No thanks
        </Button>
      </div>
    </div>
  );
}
