import { lazy } from 'react';
import { TaskPage } from '@/features/tasks/TaskPage';

const File = lazy(async () => ({ default: (await import('@/features/files/Library')).LoneFile }));

export function TaskRoute() {
  return <TaskPage File={File} />;
}
