import type { Project } from '@/api/types';

export function Library({ project }: { project: Project }) {
  return project.name;
}
