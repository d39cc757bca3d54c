import { useQuery } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import { Plus } from 'lucide-react';
import { addReadyMade, readyMadeQuery } from '@/api/actions';
import { Avatar } from '@/shared/Avatar';
import { toAgent } from '@/shared/links';
import { useAction } from '@/shared/useAction';
import { Button } from '@/ui/Button';
import { Card, CardRow, Section } from '@/ui/Section';

/** The agents that come with Workstead, until each has been added. */
export function ReadyMade() {
  const navigate = useNavigate();
  const left = useQuery(readyMadeQuery).data;
  const add = useAction(async (slug: string) => navigate(toAgent(await addReadyMade(slug))));
  if (!left?.length) return null;
  return (
    <Section
      title="Ready-made"
      lead="Pick one as the agent of a new chat in any project, or add it here to change it first."
    >
      <Card>
        {left.map((its) => (
          <CardRow
            key={its.slug}
            icon={<Avatar agent={its} />}
            title={its.name}
            detail={its.description}
          >
            <Button
              changes
              icon={Plus}
              aria-label={`Add ${its.name}`}
              busy={add.isPending && add.variables === its.slug}
              onClick={() => add.mutate(its.slug)}
            >
              Add
            </Button>
          </CardRow>
        ))}
      </Card>
    </Section>
  );
}
