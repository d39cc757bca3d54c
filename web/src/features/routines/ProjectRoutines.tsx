import { projectLayer } from '@/api/tools';
import type { Project } from '@/api/types';
import { PageBody } from '@/ui/Page';
import { Routines } from './Routines';

export function ProjectRoutines({ project }: { project: Project }) {
  return (
    <PageBody>
      <Routines
        folder={project.id}
        layer={projectLayer(project.id)}
        lead="Prompts that run by themselves in this project. Their answers, and any changes that they propose, come to the Inbox."
      />
    </PageBody>
  );
}
