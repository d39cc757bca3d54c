import { useInfiniteQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { Boxes, Folder, FolderSymlink, Plus } from 'lucide-react';
import { useState } from 'react';
import { projectsQuery } from '@/api/projects';
import type { Project } from '@/api/types';
import { plural } from '@/lib/format';
import { Ago } from '@/ui/Ago';
import { Button } from '@/ui/Button';
import { Page, PageBody } from '@/ui/Page';
import { Card, LINK_ROW } from '@/ui/Section';
import { Empty, Loaded, ShowMore } from '@/ui/States';
import { LinkFolder, NewProject } from './dialogs';

export function ProjectsPage() {
  const query = useInfiniteQuery(projectsQuery);
  const [dialog, setDialog] = useState<'new' | 'link'>();
  const close = () => setDialog(undefined);
  const actions = (
    <>
      <Button icon={FolderSymlink} className="max-sm:*:hidden" onClick={() => setDialog('link')}>
        Link a folder
      </Button>
      <Button
        look="primary"
        icon={Plus}
        className="max-sm:*:hidden"
        onClick={() => setDialog('new')}
      >
        New project
      </Button>
    </>
  );
  return (
    <Page title="Projects" actions={!!query.data?.length && actions}>
      <PageBody>
        <Loaded query={query}>
          {(projects) =>
            projects.length === 0 ? (
              <Empty icon={Boxes} title="No projects yet" action={actions}>
                A project is a folder that an agent works in, with its own instructions and chats.
                Start an empty one, or link a repository that you already have.
              </Empty>
            ) : (
              <Card>
                {projects.map((project) => (
                  <ProjectRow key={project.id} project={project} />
                ))}
              </Card>
            )
          }
        </Loaded>
        <ShowMore query={query} />
      </PageBody>
      {dialog === 'new' && <NewProject onClose={close} />}
      {dialog === 'link' && <LinkFolder onClose={close} />}
    </Page>
  );
}

function ProjectRow({ project }: { project: Project }) {
  const Icon = project.linked ? FolderSymlink : Folder;
  return (
    <Link to="/projects/$project" params={{ project: project.slug }} className={LINK_ROW}>
      <div className="rounded-lg bg-tint p-2 text-muted">
        <Icon />
      </div>
      <div className="min-w-0 grow">
        <div className="truncate font-medium">{project.name}</div>
        {project.missing ? (
          <div className="text-warn">Folder missing</div>
        ) : (
          <div className="truncate text-muted">{project.description || project.path}</div>
        )}
      </div>
      <div className="shrink-0 text-right text-muted">
        <div>{plural(project.chatCount, 'chat')}</div>
        <Ago time={project.lastActivityAt} />
      </div>
    </Link>
  );
}
