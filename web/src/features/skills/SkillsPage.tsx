import { useMutation, useQuery } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import { Bot, Check, Pencil, Plus } from 'lucide-react';
import { useState } from 'react';
import { agentsQuery } from '@/api/agents';
import { addSkills, attachSkill, detachSkill, skillsQuery } from '@/api/skills';
import type { Agent } from '@/api/types';
import { plural } from '@/lib/format';
import { AddSkills } from '@/shared/AddSkills';
import { everywhere } from '@/shared/everywhere';
import { type AnySkill, attachmentOf, grouped, SkillRow, toSkill } from '@/shared/SkillControls';
import { useAction } from '@/shared/useAction';
import { Button } from '@/ui/Button';
import { Field, LongField } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';
import { MenuOf } from '@/ui/Menu';
import { Page, PageBody } from '@/ui/Page';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';
import { EveryProject } from './EveryProject';

export function SkillsPage() {
  const query = useQuery({ ...skillsQuery, select: grouped });
  const [dialog, setDialog] = useState<'add' | 'write'>();
  const close = () => setDialog(undefined);
  const row = (skill: AnySkill) => <Row key={skill.name} skill={skill} />;
  return (
    <Page
      title="Skills"
      actions={
        <>
          <Button changes look="quiet" icon={Pencil} onClick={() => setDialog('write')}>
            Write one
          </Button>
          <Button changes look="primary" icon={Plus} onClick={() => setDialog('add')}>
            Add skills
          </Button>
        </>
      }
    >
      <PageBody>
        <Loaded query={query}>
          {({ own, core }) => (
            <>
              <Section
                title="In this workspace"
                lead="A skill teaches an agent one job. The agent opens it when a task fits, or when you type / and its name."
              >
                <Card>
                  {own.length === 0 && (
                    <CardRow
                      title="No skills yet"
                      detail="Add one from a folder, an archive or a git repository, or write your own."
                    />
                  )}
                  {own.map(row)}
                </Card>
              </Section>
              {core.length > 0 && (
                <Section
                  title="Core skills"
                  lead="These come with Workstead. The agent that lives on the drive has them all."
                >
                  <Card>{core.map(row)}</Card>
                </Section>
              )}
            </>
          )}
        </Loaded>
      </PageBody>
      {dialog === 'add' && <AddSkills title="Add skills" onClose={close} />}
      {dialog === 'write' && <WriteSkill taken={query.data?.own ?? []} onClose={close} />}
    </Page>
  );
}

function Row({ skill }: { skill: AnySkill }) {
  const agents = useQuery(agentsQuery).data ?? [];
  const toggle = useAction(
    (agent: Agent) =>
      (attachmentOf(skill, agent) ? detachSkill : attachSkill)(agent.id, skill.name),
    'skills',
  );
  const count = agents.filter((agent) => attachmentOf(skill, agent)).length;
  const shown = count > 0 ? plural(count, 'agent') : 'Attach';
  const items = agents.map((agent) => {
    const has = attachmentOf(skill, agent);
    const label = `${has ? 'Take from' : 'Attach to'} ${agent.name}`;
    return { label, icon: has ? Check : Bot, run: () => toggle.mutate(agent) };
  });
  return (
    <SkillRow skill={skill}>
      <div className="flex items-center gap-2">
        <MenuOf label="Agents" items={items}>
          {(button) => (
            <Button {...button} look="quiet" icon={Bot} aria-label={`${shown}: ${skill.name}`}>
              {shown}
            </Button>
          )}
        </MenuOf>
        <span aria-hidden className="text-muted">
          Every {everywhere()}
        </span>
        <EveryProject skill={skill} />
      </div>
    </SkillRow>
  );
}

function WriteSkill({ taken, onClose }: { taken: AnySkill[]; onClose: () => void }) {
  const navigate = useNavigate();
  const write = useMutation({
    async mutationFn({ name, description }: { name: string; description: string }) {
      if (taken.some((skill) => skill.name === name)) {
        throw new Error(`Another skill goes by “${name}”. Choose a different name.`);
      }
      const text = `---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n---\n\n`;
      await addSkills(new File([text], 'SKILL.md'), {});
      await navigate(toSkill(name, 'files', 'SKILL.md'));
    },
  });
  return (
    <FormDialog
      title="Write a skill"
      action="Create skill"
      state={write}
      onSubmit={(field) => write.mutate({ name: field('name'), description: field('description') })}
      onClose={onClose}
    >
      <Field
        label="Name"
        name="name"
        pattern="[a-z0-9]+(-[a-z0-9]+)*"
        maxLength={64}
        placeholder="weekly-report"
        hint="Lower-case letters, digits and hyphens."
      />
      <LongField
        label="Description"
        name="description"
        maxLength={1024}
        hint="What it does and when to use it. An agent decides by this alone."
      />
    </FormDialog>
  );
}
