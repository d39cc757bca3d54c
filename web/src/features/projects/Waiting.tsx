import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { waits, wholeInboxQuery } from '@/api/inbox';
import type { Project } from '@/api/types';
import { NOTICE_ICONS, TOPIC_TONES } from '@/shared/notices';
import { describe } from '@/shared/requests';
import { Ago } from '@/ui/Ago';
import { Card, LINK_ROW, Section } from '@/ui/Section';

const MAX_ROWS = 6;

/** The project's part of the Inbox: what needs a decision, and what has failed. */
export function Waiting({ project }: { project: Project }) {
  const { items = [], notices = [] } = useQuery(wholeInboxQuery).data ?? {};
  const isHere = ({ folderId }: { folderId?: string | null }) => folderId === project.id;
  const rows = [
    ...items.filter(isHere).map(({ id, request, chatId, createdAt }) => {
      const { icon, question } = describe(request);
      const path = chatId ? `/chats/${chatId}` : '/inbox';
      return { id, icon, tone: TOPIC_TONES.decisions, title: question, path, at: createdAt };
    }),
    ...notices
      .filter((notice) => isHere(notice) && (waits(notice) || notice.topic === 'failures'))
      .map((notice) => ({
        ...notice,
        icon: NOTICE_ICONS[notice.subject.type],
        tone: TOPIC_TONES[notice.topic],
      })),
  ];
  if (rows.length === 0) return null;
  return (
    <Section
      title="Needs you"
      action={
        <Link to="/inbox" className="link">
          {rows.length > MAX_ROWS ? `See all ${rows.length}` : 'Open the Inbox'}
        </Link>
      }
    >
      <Card>
        {rows.slice(0, MAX_ROWS).map(({ id, icon: Icon, tone, title, path, at }) => (
          <Link key={id} to={path} className={LINK_ROW}>
            <Icon className={tone} />
            <span className="min-w-0 grow truncate font-medium">{title}</span>
            <span className="text-xs text-muted">
              <Ago time={at} />
            </span>
          </Link>
        ))}
      </Card>
    </Section>
  );
}
