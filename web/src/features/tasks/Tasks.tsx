import { useInfiniteQuery } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import { Workflow } from 'lucide-react';
import { useProcess } from '@/api/process';
import { tasksQuery } from '@/api/tasks';
import type { Project } from '@/api/types';
import { Cycle } from '@/shared/Cycle';
import { toProject } from '@/shared/links';
import { Button } from '@/ui/Button';
import { PageBody } from '@/ui/Page';
import { Section } from '@/ui/Section';
import { Empty, Loaded } from '@/ui/States';
import { Board, Cards } from './Board';

export function Tasks({ project }: { project: Project }) {
  const navigate = useNavigate();
  return (
    <Loaded query={useProcess(project.id)}>
      {(process) =>
        process.type === 'workflow' && process.steps.length > 0 ? (
          <Board project={project} process={process} />
        ) : (
          <PageBody>
            {process.steps.length > 0 ? (
              <Cycle project={project} />
            ) : (
              <Empty
                icon={Workflow}
                title="This project has no process yet"
                action={
                  <Button
                    changes
                    look="primary"
                    onClick={() => void navigate(toProject(project, 'process'))}
                  >
                    Set up a process
                  </Button>
                }
              >
                Lay out its steps and place agents on them. Tasks then move through here by
                themselves, and wait for you at each review.
              </Empty>
            )}
            <Earlier project={project} />
          </PageBody>
        )
      }
    </Loaded>
  );
}

/** Tasks go on with the workflow that they started on, also once the project has none. */
function Earlier({ project }: { project: Project }) {
  const tasks = useInfiniteQuery(tasksQuery(project.id, true)).data ?? [];
  return (
    tasks.length > 0 && (
      <Section title="Tasks under way" lead="They keep to the workflow that they started on.">
        <Cards tasks={tasks} />
      </Section>
    )
  );
}
