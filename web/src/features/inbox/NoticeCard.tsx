import { clsx } from 'clsx';
import { X } from 'lucide-react';
import { lazy, Suspense } from 'react';
import type { Notice } from '@/api/inbox';
import { Clamped } from '@/shared/Clamped';
import { NOTICE_ICONS, TOPIC_TONES } from '@/shared/notices';
import { Badge } from '@/ui/Badge';
import { IconButton } from '@/ui/Button';
import { Loading } from '@/ui/States';
import { LinkAcross, Source } from './Source';

// An Inbox of approvals alone needs none of the editors and diffs that these bring.
const Decide = lazy(async () => ({ default: (await import('./Decide')).Decide }));
const Markdown = lazy(async () => ({ default: (await import('@/shared/Markdown')).Markdown }));

/** What waits, with the means to decide it. Until it is `armed`, it takes no click. */
export function NoticeCard({ notice, armed }: { notice: Notice; armed: boolean }) {
  return (
    <article
      aria-label={notice.title}
      className={clsx(
        'space-y-2.5 rounded-xl border border-edge bg-raised p-3.5 shadow-card',
        !armed && '[&_button]:pointer-events-none',
      )}
    >
      <Heading notice={notice} />
      {notice.subject.type !== 'proposed-routine' && <Text notice={notice} />}
      <Suspense fallback={<Loading />}>
        <Decide notice={notice} />
      </Suspense>
    </article>
  );
}

export function NewsRow({ notice, onDismiss }: { notice: Notice; onDismiss: () => void }) {
  return (
    <article aria-label={notice.title} className="flex items-start gap-2 py-3 pr-2 pl-3.5">
      <div className="min-w-0 grow space-y-1">
        <Heading notice={notice} />
        <div className="sm:pl-6">
          <Text notice={notice} />
        </div>
      </div>
      <IconButton icon={X} label="Dismiss" className="-mt-1" onClick={onDismiss} />
    </article>
  );
}

function Heading({ notice }: { notice: Notice }) {
  const { subject, topic, title, path, workspaceId, folderName, count, at } = notice;
  const Icon = NOTICE_ICONS[subject.type];
  const Level = topic === 'decisions' ? 'h2' : 'h3';
  return (
    <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-1">
      <Level className="flex min-w-0 items-start gap-2 font-semibold">
        <Icon className={clsx('mt-0.5', TOPIC_TONES[topic])} />
        <LinkAcross workspaceId={workspaceId} path={path} className="wrap-anywhere hover:underline">
          {title}
        </LinkAcross>
        {count > 1 && <Badge>{count} times</Badge>}
      </Level>
      <Source workspaceId={workspaceId} folderName={folderName} time={at} />
    </div>
  );
}

function Text({ notice: { text, topic } }: { notice: Notice }) {
  if (!text) return null;
  if (topic !== 'words')
    return <p className="line-clamp-4 wrap-anywhere whitespace-pre-line text-muted">{text}</p>;
  return (
    <Clamped className="max-h-52">
      <Suspense fallback={<p className="wrap-anywhere whitespace-pre-line">{text}</p>}>
        <Markdown text={text} />
      </Suspense>
    </Clamped>
  );
}
