import { lazy } from 'react';
import { ProjectPage } from '@/features/projects/ProjectPage';
import { FOLDER_VIEWS } from './panels';

const TABS = {
  tasks: lazy(async () => ({ default: (await import('@/features/tasks/Tasks')).Tasks })),
  process: lazy(async () => ({ default: (await import('@/features/process/Process')).Process })),
  routines: lazy(async () => ({
    default: (await import('@/features/routines/ProjectRoutines')).ProjectRoutines,
  })),
  proposals: lazy(async () => ({
    default: (await import('@/features/proposals/Proposals')).Proposals,
  })),
  library: lazy(async () => ({ default: (await import('@/features/files/Library')).Library })),
  assets: lazy(async () => ({ default: (await import('@/features/files/Assets')).Assets })),
  gallery: lazy(async () => ({ default: (await import('@/features/gallery/Gallery')).Gallery })),
  publish: lazy(async () => ({
    default: (await import('@/features/publish/ProjectPublishing')).ProjectPublishing,
  })),
  budget: lazy(async () => ({
    default: (await import('@/features/usage/ProjectBudget')).ProjectBudget,
  })),
};

export function ProjectRoute() {
  return <ProjectPage Files={FOLDER_VIEWS.files} others={TABS} />;
}
