import { useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { Link, useParams } from '@tanstack/react-router';
import { MessageSquare, Pencil, SquarePen } from 'lucide-react';
import { useState } from 'react';
import { chatsQuery } from '@/api/chats';
import { type Folder, projectFolder } from '@/api/folders';
import { projectQuery } from '@/api/projects';
import { MissingFolder } from '@/shared/MissingFolder';
import { NetworkRow } from '@/shared/NetworkRow';
import { PageState } from '@/shared/PageState';
import { useNewChat } from '@/shared/useNewChat';
import { Ago } from '@/ui/Ago';
import { Button } from '@/ui/Button';
import { CopyButton } from '@/ui/CopyButton';
import { Page, PageBody } from '@/ui/Page';
import { Card, CardRow, LINK_ROW, Section } from '@/ui/Section';
import { Spinner } from '@/ui/Spinner';
import { Empty, Loaded, ShowMore } from '@/ui/States';
import { EditProject } from './dialogs';

const PAGE_CHATS = 20;

export function ProjectPage() {
  const params = useParams({ from: '/shell/projects/$project' });
  const { data: project, error, refetch } = useQuery(projectQuery(params.project));
  const [editing, setEditing] = useState(false);
  if (!project) return <PageState what="project" error={error} retry={refetch} />;

  const folder = projectFolder(project);
  return (
    <Page
      title={project.name}
      parent={
        <Link to="/projects" activeOptions={{ exact: true }}>
          Projects
        </Link>
      }
      actions={
        <Button look="quiet" icon={Pencil} onClick={() => setEditing(true)}>
          Edit
        </Button>
      }
    >
      <PageBody>
        <div className="wrap-anywhere">
          <h2 className="text-2xl font-semibold tracking-tight">{project.name}</h2>
          {project.description && (
            <p className="mt-1 text-base text-muted">{project.description}</p>
          )}
        </div>
        {project.missing && <MissingFolder project={project} />}
        <Card>
          {project.path && (
            <CardRow
              title={project.linked ? 'Linked folder' : 'Folder'}
              detail={<code className="text-xs">{project.path}</code>}
            >
              <CopyButton label="Copy path" text={project.path} />
            </CardRow>
          )}
          <NetworkRow folder={folder} />
        </Card>
        <Chats folder={folder} />
      </PageBody>
      {editing && <EditProject project={project} onClose={() => setEditing(false)} />}
    </Page>
  );
}

function Chats({ folder }: { folder: Folder }) {
  const query = useInfiniteQuery(chatsQuery(PAGE_CHATS, folder));
  const newChat = useNewChat(folder);
  return (
    <Section
      title="Chats"
      action={
        <Button look="primary" icon={SquarePen} onClick={newChat}>
          New chat here
        </Button>
      }
    >
      <Loaded query={query}>
        {(chats) => (
          <Card>
            {chats.length === 0 && (
              <Empty icon={MessageSquare} title="No chats yet">
                Start one, and the agent will work in this project’s folder.
              </Empty>
            )}
            {chats.map((chat) => (
              <Link
                key={chat.id}
                to="/chats/$chatId"
                params={{ chatId: chat.id }}
                className={LINK_ROW}
              >
                {chat.activeRunId ? (
                  <Spinner label="Running" className="text-accent" />
                ) : (
                  <MessageSquare className="text-muted" />
                )}
                <span className="grow truncate">{chat.title}</span>
                <span className="text-muted">
                  <Ago time={chat.updatedAt} />
                </span>
              </Link>
            ))}
          </Card>
        )}
      </Loaded>
      <ShowMore query={query} />
    </Section>
  );
}
