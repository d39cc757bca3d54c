import { useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { proposalSettingsQuery, proposalsQuery } from '@/api/proposals';
import type { Project } from '@/api/types';
import { toProposal } from '@/shared/links';
import { factsOf, stateOf } from '@/shared/proposal';
import { Ago } from '@/ui/Ago';
import { Badge } from '@/ui/Badge';
import { PageBody } from '@/ui/Page';
import { Card, CardRow, LINK_ROW, Section } from '@/ui/Section';
import { Loaded, ShowMore } from '@/ui/States';
import { Settings } from './Settings';

export function Proposals({ project }: { project: Project }) {
  const query = useInfiniteQuery(proposalsQuery(project.id));
  const settings = useQuery(proposalSettingsQuery(project.id));
  return (
    <PageBody>
      <Section
        title="Proposals"
        lead="Changes made on a private copy reach the folder once they are accepted."
      >
        <Loaded query={query}>
          {(proposals) => (
            <Card>
              {proposals.length === 0 && (
                <CardRow
                  title="No proposals yet"
                  detail="Tasks, sweeps and routines make them. So does a chat that you start on a private copy."
                />
              )}
              {proposals.map((proposal) => (
                <Link key={proposal.id} {...toProposal(proposal.id)} className={LINK_ROW}>
                  <div className="min-w-0 grow">
                    <p className="truncate font-medium">{proposal.title}</p>
                    <p className="text-pretty text-muted">{factsOf(proposal)}</p>
                  </div>
                  <span className="text-xs text-muted max-sm:hidden">
                    <Ago time={proposal.updatedAt} />
                  </span>
                  <Badge>{stateOf(proposal)}</Badge>
                </Link>
              ))}
            </Card>
          )}
        </Loaded>
        <ShowMore query={query} />
      </Section>
      <Loaded query={settings}>
        {(stored) => <Settings project={project.id} stored={stored} />}
      </Loaded>
    </PageBody>
  );
}
