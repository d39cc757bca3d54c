import type { Project } from '@/api/types';

export function ProjectRoutines({ project }: { project: Project }) {
  return project.name;
}
