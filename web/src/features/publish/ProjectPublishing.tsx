import { Globe } from 'lucide-react';
import { useState } from 'react';
import type { Project } from '@/api/types';
import { Publications } from '@/shared/Publications';
import { PublishDialog } from '@/shared/PublishDialog';
import { Button } from '@/ui/Button';
import { PageBody } from '@/ui/Page';
import { Section } from '@/ui/Section';

export function ProjectPublishing({ project }: { project: Project }) {
  const [publishing, setPublishing] = useState(false);
  return (
    <PageBody>
      <Section
        title="Published"
        lead="A copy of a folder, a chat or a picture, for people outside. You see what leaves before it does."
        action={
          <Button changes icon={Globe} onClick={() => setPublishing(true)}>
            Publish the site
          </Button>
        }
      >
        <Publications
          of={project.id}
          hint="Publish the site here, or a chat or a picture from its menu."
        />
      </Section>
      {publishing && (
        <PublishDialog
          what={{ project: project.id }}
          project={project}
          onClose={() => setPublishing(false)}
        />
      )}
    </PageBody>
  );
}
