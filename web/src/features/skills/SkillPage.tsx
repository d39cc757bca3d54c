import { useQuery } from '@tanstack/react-query';
import { Link, useNavigate, useParams } from '@tanstack/react-router';
import { Download, Trash2, Upload } from 'lucide-react';
import { useState } from 'react';
import { agentsQuery } from '@/api/agents';
import { hasProjects } from '@/api/parts';
import { deleteSkill, type Skill, skillsQuery } from '@/api/skills';
import { restore } from '@/api/trash';
import { AddSkills } from '@/shared/AddSkills';
import { everywhere } from '@/shared/everywhere';
import { NotFound, PageState } from '@/shared/PageState';
import { Attachment, toSkill } from '@/shared/SkillControls';
import { offerUndo } from '@/shared/undo';
import { useAction } from '@/shared/useAction';
import { Menu } from '@/ui/Menu';
import { Notice } from '@/ui/Notice';
import { Page, PageBody } from '@/ui/Page';
import { Card, CardRow, Section } from '@/ui/Section';
import { Tabs } from '@/ui/Tabs';
import { EveryProject } from './EveryProject';
import { Files } from './Files';
import { useDownload } from './useDownload';
import { Versions } from './Versions';

const TABS = [
  { id: undefined, label: 'Overview' },
  { id: 'files', label: 'Files' },
  { id: 'versions', label: 'Versions' },
] as const;

export function SkillPage() {
  const params = useParams({ from: '/shell/skills/$skill/{-$tab}' });
  const { data, error, refetch } = useQuery(skillsQuery);
  if (!data) return <PageState what="skill" error={error} retry={refetch} />;
  const skill = data.items.find(({ id, name }) => [id, name].includes(params.skill));
  const tab = TABS.find(({ id }) => id === params.tab);
  if (!skill || !tab) return <NotFound what={skill ? 'page' : 'skill'} />;
  return <Shown skill={skill} tab={tab.id} />;
}

function Shown({ skill, tab }: { skill: Skill; tab?: string }) {
  const navigate = useNavigate();
  const [uploading, setUploading] = useState(false);
  const download = useDownload(skill);
  const remove = useAction(async () => {
    await deleteSkill(skill.id);
    await navigate({ to: '/skills' });
    offerUndo(`Deleted ${skill.name}`, () => restore(skill.id));
  });
  const items = [
    { label: 'Download', icon: Download, harmless: true, run: () => download(skill.version) },
    { label: 'Upload a new version', icon: Upload, run: () => setUploading(true) },
    { label: 'Delete', icon: Trash2, apart: true, run: () => remove.mutate() },
  ];
  return (
    <Page
      title={skill.name}
      parent={
        <Link to="/skills" activeOptions={{ exact: true }}>
          Skills
        </Link>
      }
      actions={<Menu label="Skill actions" items={items} />}
    >
      <Tabs tabs={TABS} link={(id) => toSkill(skill.name, id)} />
      <PageBody>
        {!tab && <Overview skill={skill} />}
        {tab === 'files' && <Files skill={skill} />}
        {tab === 'versions' && <Versions skill={skill} />}
      </PageBody>
      {uploading && (
        <AddSkills
          title={`A new version of ${skill.name}`}
          choice={{ only: skill.name }}
          onClose={() => setUploading(false)}
        />
      )}
    </Page>
  );
}

function Overview({ skill }: { skill: Skill }) {
  const agents = useQuery(agentsQuery).data ?? [];
  return (
    <>
      <Section title="When it is used">
        <p className="pb-2 wrap-anywhere">{skill.description}</p>
        {skill.isManual && (
          <Notice tone="info">{`Only \`/${skill.name}\` invokes it. Agents are not told of it.`}</Notice>
        )}
        {skill.followsCore && (
          <Notice tone="info">
            This is a core skill, and gets a new version whenever that changes. Once you edit it, it
            is your own.
          </Notice>
        )}
      </Section>
      <Section
        title="Who has it"
        lead="A change holds from the next message, in open chats too. An agent that is pinned to a version ignores later ones."
      >
        <Card>
          <CardRow
            title={`Every ${everywhere()}`}
            detail={`All chats of this workspace${hasProjects() ? ', in homes too' : ''}.`}
          >
            <EveryProject skill={skill} />
          </CardRow>
          {agents.map((agent) => (
            <CardRow
              key={agent.id}
              title={agent.name}
              detail={hasProjects() ? 'Its home and its projects.' : 'Its home.'}
            >
              <Attachment skill={skill} agent={agent} label={agent.name} />
            </CardRow>
          ))}
        </Card>
      </Section>
    </>
  );
}
