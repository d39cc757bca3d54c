import { useInfiniteQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { Boxes, FolderSymlink, Plus } from 'lucide-react';
import { useState } from 'react';
import { projectsQuery } from '@/api/projects';
import { useMe, useRole } from '@/api/session';
import type { Project } from '@/api/types';
import { toSettings } from '@/shared/links';
import { Button } from '@/ui/Button';
import { Folded } from '@/ui/Folded';
import { Page, PageBody } from '@/ui/Page';
import { Card } from '@/ui/Section';
import { Empty, Loaded, ShowMore } from '@/ui/States';
import { DeleteProject } from './DeleteProject';
import { LinkFolder, NewProject } from './dialogs';
import { ProjectRow } from './ProjectRow';

export function ProjectsPage() {
  const { ownsInstall } = useMe();
  const mayImport = useRole('member');
  const query = useInfiniteQuery(projectsQuery());
  const archived = useInfiniteQuery(projectsQuery({ archived: true }));
  const [deleting, setDeleting] = useState<Project>();
  const [dialog, setDialog] = useState<'new' | 'link'>();
  const close = () => {
    setDialog(undefined);
    setDeleting(undefined);
  };
  const list = (projects: Project[]) => (
    <Card>
      {projects.map((project) => (
        <ProjectRow key={project.id} project={project} onDelete={() => setDeleting(project)} />
      ))}
    </Card>
  );
  const actions = (
    <>
      {ownsInstall && (
        <Button icon={FolderSymlink} className="max-sm:*:hidden" onClick={() => setDialog('link')}>
          Link a folder
        </Button>
      )}
      <Button
        changes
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
                {ownsInstall && ' Start an empty one, or link a repository that you already have.'}
              </Empty>
            ) : (
              list(projects)
            )
          }
        </Loaded>
        <ShowMore query={query} />
        {!!archived.data?.length && (
          <Folded
            title="Archived"
            detail={`${archived.data.length}${archived.hasNextPage ? '+' : ''}`}
          >
            {list(archived.data)}
            <ShowMore query={archived} />
          </Folded>
        )}
        {mayImport && query.data && (
          <p className="text-center text-muted">
            Have projects elsewhere?{' '}
            <Link {...toSettings('import')} className="link">
              Import them
            </Link>
          </p>
        )}
      </PageBody>
      {dialog === 'new' && <NewProject onClose={close} />}
      {dialog === 'link' && <LinkFolder onClose={close} />}
      {deleting && <DeleteProject project={deleting} onClose={close} onDeleted={close} />}
    </Page>
  );
}
