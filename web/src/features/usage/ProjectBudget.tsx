import type { Project } from '@/api/types';

export function ProjectBudget({ project }: { project: Project }) {
  return project.name;
}
