import { useQuery } from '@tanstack/react-query';
import { Plus } from 'lucide-react';
import { useState } from 'react';
import { hasProjects } from '@/api/parts';
import { skillsQuery } from '@/api/skills';
import type { Agent } from '@/api/types';
import { AddSkills } from '@/shared/AddSkills';
import { everywhere } from '@/shared/everywhere';
import { type AnySkill, Attachment, grouped, SkillRow } from '@/shared/SkillControls';
import { Button } from '@/ui/Button';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';

export function Skills({ agent }: { agent: Agent }) {
  const query = useQuery({ ...skillsQuery, select: grouped });
  const [adding, setAdding] = useState(false);
  const onDrive = agent.home === 'drive';
  const row = (skill: AnySkill) => (
    <SkillRow
      key={skill.name}
      skill={skill}
      badge={skill.everyProject ? `On for every ${everywhere()}` : undefined}
    >
      <Attachment skill={skill} agent={agent} label={skill.name} />
    </SkillRow>
  );
  return (
    <Loaded query={query}>
      {({ own, core }) => (
        <>
          <Section
            title="Skills"
            lead={`It has these in its home${hasProjects() ? ' and in every project that is linked to it' : ''}, from the next message.`}
            action={
              <Button changes icon={Plus} onClick={() => setAdding(true)}>
                Add skills
              </Button>
            }
          >
            <Card>
              {own.length === 0 && (
                <CardRow
                  title="This workspace has no skills yet"
                  detail="Add one from a folder, an archive or a git repository."
                />
              )}
              {own.map(row)}
            </Card>
          </Section>
          <Section
            title="Core skills"
            lead={
              onDrive &&
              'It lives on the drive, so it has them all, and any other in the drive’s /skills folder.'
            }
          >
            {!onDrive && <Card>{core.map(row)}</Card>}
          </Section>
          {adding && (
            <AddSkills
              title={`Add skills to ${agent.name}`}
              choice={{ agent: agent.id }}
              onClose={() => setAdding(false)}
            />
          )}
        </>
      )}
    </Loaded>
  );
}
