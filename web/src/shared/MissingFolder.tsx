import type { Project } from '@/api/types';
import { Notice } from '@/ui/Notice';

export function MissingFolder({ project }: { project: Project }) {
  return (
    <Notice tone="warn">
      <strong className="font-medium">This project’s folder is missing.</strong> Nothing can run
      until it is back{project.path && ` at ${project.path}`}.
    </Notice>
  );
}
