import type { Project } from '@/api/types';

export function Tasks({ project }: { project: Project }) {
  return project.name;
}
