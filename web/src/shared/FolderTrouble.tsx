import { useQuery } from '@tanstack/react-query';
import { projectWorkerQuery } from '@/api/projects';
import type { Project } from '@/api/types';
import { Notice } from '@/ui/Notice';

/** Says why nothing can run in a project, if that is so. */
export function FolderTrouble({ project }: { project: Project }) {
  const { data } = useQuery({ ...projectWorkerQuery(project.id), enabled: !!project.worker });
  if (data?.isDown) {
    return (
      <Notice tone="warn">
        <strong className="font-medium">The worker {project.worker} is not running.</strong> It has
        this project’s folder, so work here waits until it is back.
      </Notice>
    );
  }
  return (
    project.missing && (
      <Notice tone="warn">
        <strong className="font-medium">This project’s folder is missing.</strong> Nothing can run
        until it is back{project.path && ` at ${project.path}`}.
      </Notice>
    )
  );
}
