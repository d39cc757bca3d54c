import { projectFolder } from '@/api/folders';
import type { Project } from '@/api/types';
import { ChatList } from '@/shared/ChatList';
import { FolderTrouble } from '@/shared/FolderTrouble';
import { RightsRow } from '@/shared/RightsRow';
import { Button } from '@/ui/Button';
import { CopyButton } from '@/ui/CopyButton';
import { Notice } from '@/ui/Notice';
import { Changing } from '@/ui/ReadOnly';
import { Card, CardRow } from '@/ui/Section';
import { Colour } from './Colour';
import { useArchive } from './useArchive';
import { Waiting } from './Waiting';

export function Overview({ project }: { project: Project }) {
  const folder = projectFolder(project);
  const archive = useArchive(project);
  return (
    <>
      <div className="wrap-anywhere">
        <h2 className="text-2xl font-semibold tracking-tight">{project.name}</h2>
        {project.description && <p className="mt-1 text-base text-muted">{project.description}</p>}
      </div>
      {project.archived && (
        <Notice
          tone="info"
          action={
            <Button changes onClick={archive.run}>
              {archive.label}
            </Button>
          }
        >
          This project is archived, so the sidebar and the pickers leave it out.
        </Notice>
      )}
      <FolderTrouble project={project} />
      <Waiting project={project} />
      <Card>
        {project.path && (
          <CardRow
            title={project.linked ? 'Linked folder' : 'Folder'}
            detail={<code className="text-xs">{project.path}</code>}
          >
            <CopyButton label="Copy path" text={project.path} />
          </CardRow>
        )}
        {project.worker && (
          <CardRow
            title="Dedicated worker"
            detail={`${project.worker} keeps this project’s folder and does all of its work.`}
          />
        )}
        <RightsRow folder={folder} />
        <Changing>
          <Colour project={project} />
        </Changing>
      </Card>
      <ChatList folder={folder} empty="In a chat here, the agent works in this project’s folder." />
    </>
  );
}
