import type { Project } from '@/api/types';

export function Proposals({ project }: { project: Project }) {
  return project.name;
}
