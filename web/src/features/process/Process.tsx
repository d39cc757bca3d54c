import type { Project } from '@/api/types';

export function Process({ project }: { project: Project }) {
  return project.name;
}
