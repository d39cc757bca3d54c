import { useQuery } from '@tanstack/react-query';
import { Link, useNavigate, useParams } from '@tanstack/react-router';
import { Download, Pencil, SquarePen, Trash2 } from 'lucide-react';
import { type ComponentType, Suspense, useState } from 'react';
import { projectText } from '@/api/documents';
import { projectFolder } from '@/api/folders';
import { projectQuery } from '@/api/projects';
import { useMe } from '@/api/session';
import { projectLayer } from '@/api/tools';
import type { Project } from '@/api/types';
import { Editor } from '@/shared/Editor';
import { GrantsSection } from '@/shared/GrantsSection';
import { type ProjectTab, projectTabs, toProject } from '@/shared/links';
import { NotFound, PageState } from '@/shared/PageState';
import type { FolderView } from '@/shared/panels';
import { ProjectPeople } from '@/shared/ProjectPeople';
import { RightsSection } from '@/shared/RightsSection';
import { LayerTools } from '@/shared/Tools';
import { useNewChat } from '@/shared/useNewChat';
import { Button } from '@/ui/Button';
import { Menu } from '@/ui/Menu';
import { Page, PageBody } from '@/ui/Page';
import { Settable } from '@/ui/ReadOnly';
import { Section } from '@/ui/Section';
import { Loading } from '@/ui/States';
import { GroupedTabs } from '@/ui/Tabs';
import { AgentLink } from './AgentLink';
import { DeleteProject } from './DeleteProject';
import { EditProject } from './dialogs';
import { ExportProject } from './ExportProject';
import { Guests } from './Guests';
import { Memory } from './Memory';
import { Overview } from './Overview';
import { useArchive } from './useArchive';

/** The tabs that other features draw. Each lays out its own body. */
type Others = Partial<Record<NonNullable<ProjectTab>, ComponentType<{ project: Project }>>>;

const CONTEXT: ProjectTab[] = ['instructions', 'notes', 'memory', 'assets'];
const SETTINGS: ProjectTab[] = ['agent', 'tools', 'access', 'budget', 'people'];

function grouped(tabs: ReturnType<typeof projectTabs>) {
  const groupOf = (id: ProjectTab) =>
    CONTEXT.includes(id) ? 'Context' : SETTINGS.includes(id) ? 'Settings' : 'Work';
  return ['Work', 'Context', 'Settings'].map((name) => ({
    name,
    tabs: tabs.filter(({ id }) => groupOf(id) === name),
  }));
}

export function ProjectPage({ Files, others }: { Files: FolderView; others: Others }) {
  const params = useParams({ from: '/shell/projects/$project/{-$tab}' });
  const { data: project, error, refetch } = useQuery(projectQuery(params.project));
  const tabs = projectTabs(useMe());
  const tab = tabs.find(({ id }) => id === params.tab);
  if (!tab) return <NotFound what="page" />;
  if (!project) return <PageState what="project" error={error} retry={refetch} />;
  const Other = tab.id && others[tab.id];
  return (
    <Page
      title={project.name}
      accent={project}
      parent={
        <Link to="/projects" activeOptions={{ exact: true }}>
          Projects
        </Link>
      }
      actions={<Actions project={project} />}
    >
      <GroupedTabs groups={grouped(tabs)} current={tab.id} link={(id) => toProject(project, id)}>
        {Other || tab.id === 'files' ? (
          <div className="relative flex min-h-0 grow flex-col">
            <Suspense fallback={<Loading />}>
              {Other ? <Other project={project} /> : <Files folder={projectFolder(project)} />}
            </Suspense>
          </div>
        ) : (
          <PageBody key={tab.label}>
            <Part project={project} tab={tab.id} />
          </PageBody>
        )}
      </GroupedTabs>
    </Page>
  );
}

function Actions({ project }: { project: Project }) {
  const navigate = useNavigate();
  const newChat = useNewChat(projectFolder(project));
  const archive = useArchive(project);
  const [dialog, setDialog] = useState<'edit' | 'export' | 'delete'>();
  const close = () => setDialog(undefined);
  return (
    <>
      <Button changes look="primary" icon={SquarePen} className="max-sm:*:hidden" onClick={newChat}>
        New chat here
      </Button>
      <Menu
        label="Project actions"
        items={[
          { label: 'Edit', icon: Pencil, run: () => setDialog('edit') },
          { label: 'Export', icon: Download, run: () => setDialog('export') },
          archive,
          { label: 'Delete', icon: Trash2, run: () => setDialog('delete') },
        ]}
      />
      {dialog === 'edit' && <EditProject project={project} onClose={close} />}
      {dialog === 'export' && <ExportProject project={project} onClose={close} />}
      {dialog === 'delete' && (
        <DeleteProject
          project={project}
          onClose={close}
          onDeleted={() => void navigate({ to: '/projects' })}
        />
      )}
    </>
  );
}

function Part({ project, tab }: { project: Project; tab: ProjectTab }) {
  switch (tab) {
    case undefined:
      return <Overview project={project} />;
    case 'instructions':
      return (
        <Section
          title="Instructions"
          lead="This is AGENTS.md in the project’s folder. New chats get a change at once, and open ones after /reload."
        >
          <Editor
            file={projectText(project.id, tab)}
            label="AGENTS.md"
            placeholder="What should an agent know before it works here?"
          />
        </Section>
      );
    case 'notes':
      return (
        <Section
          title="Notes"
          lead="You and the agent both keep these, outside the project’s folder. Chats get a change with their next message."
        >
          <Editor
            file={projectText(project.id, tab)}
            label="MEMORY.md"
            placeholder="Decisions, facts and loose ends that every chat here should know."
          />
        </Section>
      );
    case 'memory':
      return <Memory project={project} />;
    case 'agent':
      return (
        <Settable>
          <AgentLink project={project} />
        </Settable>
      );
    case 'access':
      return (
        <>
          <Settable>
            <RightsSection folder={projectFolder(project)} />
            <GrantsSection folder={projectFolder(project)} />
          </Settable>
          <Guests project={project} />
        </>
      );
    case 'people':
      return <ProjectPeople project={project} />;
    case 'tools':
      return (
        <Section
          title="Tools"
          lead="A tool follows Settings until you switch it here. Chats get a change with their next message."
        >
          <LayerTools layer={projectLayer(project.id)} />
        </Section>
      );
    default:
      return null;
  }
}
