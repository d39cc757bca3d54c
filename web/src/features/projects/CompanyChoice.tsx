import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { agentAudiencesQuery, chooseAudiences } from '@/api/company';
import { useMe } from '@/api/session';
import type { Agent, Project, Schemas } from '@/api/types';
import { toOrganization } from '@/shared/links';
import { useAction } from '@/shared/useAction';
import { Picker } from '@/ui/Picker';
import { PickList } from '@/ui/PickList';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';

// The list needs an id for none, and no name is blank.
const NONE = { id: ' ', label: 'None' };

/** The department and job role whose entries an agent reads in a project. */
export function CompanyChoice({ project, agent }: { project: Project; agent: Agent }) {
  const query = useQuery(agentAudiencesQuery(project.id, agent.id));
  const choose = useAction(
    (change: Schemas['AudiencesChange']) => chooseAudiences(project.id, agent.id, change),
    project.id,
  );
  const hasChoice = query.data?.department.chosen ?? query.data?.jobRole.chosen;
  if (useMe().alone && !hasChoice) return null;
  return (
    <Section
      title={agent.id === project.agentId ? 'Company memory' : `Company memory of ${agent.name}`}
      lead={
        <>
          {agent.name} always reads the{' '}
          <Link {...toOrganization('memory')} className="link">
            entries for everyone
          </Link>
          . Here it can also read those of one department and one job role, which all who take part
          can then see.
        </>
      }
    >
      <Loaded query={query}>
        {({ department, jobRole }) => (
          <Card>
            <Row
              label="Department"
              choice={department}
              onPick={(department) => choose.mutate({ department })}
            />
            <Row
              label="Job role"
              choice={jobRole}
              onPick={(jobRole) => choose.mutate({ jobRole })}
            />
          </Card>
        )}
      </Loaded>
    </Section>
  );
}

interface RowProps {
  label: string;
  choice: Schemas['AudienceChoice'];
  onPick: (name: string) => void;
}

function Row({ label, choice: { chosen, ignored, options }, onPick }: RowProps) {
  const detail = ignored ? (
    <span className="text-warn">Ignored, as no member of this project has it any more.</span>
  ) : (
    options.length === 0 && 'No member of this project has one. An admin sets it under Members.'
  );
  return (
    <CardRow title={label} detail={detail}>
      <Picker label={label} shown={chosen ?? NONE.label}>
        {(close) => (
          <PickList
            label={`${label}s`}
            items={[NONE, ...options.map((name) => ({ id: name, label: name }))]}
            value={chosen ?? NONE.id}
            onPick={({ id }) => {
              close();
              onPick(id);
            }}
          />
        )}
      </Picker>
    </CardRow>
  );
}
