import { useQuery } from '@tanstack/react-query';
import { hasProjects } from '@/api/parts';
import { useMe, useRole } from '@/api/session';
import { budgetsQuery } from '@/api/usage';
import { isSet } from '@/shared/budgets';
import { Page, PageBody } from '@/ui/Page';
import { Card, Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';
import { BudgetRow } from './BudgetRow';
import { Prices } from './Prices';
import { Report } from './Report';

export function UsagePage() {
  const budgets = useQuery(budgetsQuery);
  const { alone } = useMe();
  const isAdmin = useRole('admin');
  return (
    <Page title="Usage">
      <PageBody>
        <Report />
        <Section
          title="Budgets"
          lead={`Work that meets a budget waits until it is raised or its period turns.${hasProjects() ? ' A project’s own is in its Budget tab.' : ''}`}
        >
          <Loaded query={budgets}>
            {({ organization, members }) => (
              <Card>
                <BudgetRow
                  title={alone ? 'Everything' : 'The whole organization'}
                  budget={organization}
                />
                {members
                  .filter((member) => !alone || isSet(member))
                  .map((member) => (
                    <BudgetRow key={member.id} title={member.name} budget={member} />
                  ))}
              </Card>
            )}
          </Loaded>
        </Section>
        {isAdmin && <Prices />}
      </PageBody>
    </Page>
  );
}
