import { useQuery } from '@tanstack/react-query';
import { Link, useParams, useSearch } from '@tanstack/react-router';
import { clsx } from 'clsx';
import { CircleSlash } from 'lucide-react';
import { type ComponentType, Suspense, useEffect, useMemo, useRef, useState } from 'react';
import { isNotFound } from '@/api/client';
import { projectFolder } from '@/api/folders';
import { libraryOf } from '@/api/library';
import { projectQuery } from '@/api/projects';
import { isOpen, type Task, taskQuery } from '@/api/tasks';
import type { Project } from '@/api/types';
import type { Browsed } from '@/api/versions';
import { holderOf, isHere, workspaceHref } from '@/api/workspaces';
import { FolderChip } from '@/shared/Avatar';
import { BudgetHold } from '@/shared/BudgetHold';
import { toProject } from '@/shared/links';
import { PageState } from '@/shared/PageState';
import { TaskDecision } from '@/shared/TaskDecision';
import { GiveUp, TaskRemedy } from '@/shared/TaskRemedy';
import { useAcceptance } from '@/shared/useAcceptance';
import { Menu } from '@/ui/Menu';
import { Notice } from '@/ui/Notice';
import { Page } from '@/ui/Page';
import { Scroller } from '@/ui/Scroller';
import { Loading } from '@/ui/States';
import { Summary } from './Summary';
import { Way } from './Way';

/** Shows and edits one file. Features do not know each other, so the page is handed it. */
type FileView = ComponentType<{ folder: Browsed; path: string }>;

export function TaskPage({ File }: { File: FileView }) {
  const { taskId } = useParams({ from: '/shell/tasks/$taskId' });
  const task = useQuery(taskQuery(taskId));
  if (!task.data || isNotFound(task.error))
    return <PageState what="task" error={task.error} retry={task.refetch} />;
  return <InProject task={task.data} File={File} />;
}

/** A link from the Inbox or an email may lead to a task of another workspace, which takes a new page. */
function InProject({ task, File }: { task: Task; File: FileView }) {
  const { data: project, error, refetch } = useQuery(projectQuery(task.projectId));
  const holder = useQuery({
    queryKey: ['holder', task.id],
    queryFn: async () => (await holderOf(task.id)) ?? null,
    enabled: isNotFound(error),
  });
  const elsewhere = holder.data && !isHere(holder.data) ? holder.data.slug : undefined;
  useEffect(() => {
    if (!elsewhere) return;
    const rest = new URLSearchParams(location.search);
    rest.delete('workspace');
    location.replace(`${workspaceHref(elsewhere, location.pathname)}&${rest.toString()}`);
  }, [elsewhere]);
  if (project) return <LoadedTask task={task} project={project} File={File} />;
  return (
    <PageState what="task" error={holder.isLoading || elsewhere ? null : error} retry={refetch} />
  );
}

function LoadedTask({ task, project, File }: { task: Task; project: Project; File: FileView }) {
  const { file } = useSearch({ from: '/shell/tasks/$taskId' });
  const library = useMemo(() => libraryOf(project.id, task.id), [project.id, task.id]);
  const [isStopping, setStopping] = useState(false);
  const accepting = useAcceptance(task);
  const { review } = task;

  // The focus goes to a file that is opened, and back to its link afterwards.
  const panel = useRef<HTMLElement>(null);
  useEffect(() => {
    if (!file) return;
    const opener = document.activeElement;
    panel.current?.focus();
    return () => {
      if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
    };
  }, [file]);

  return (
    <Page
      title={task.title}
      accent={project}
      parent={
        <Link {...toProject(project, 'tasks')} className="flex">
          <FolderChip folder={projectFolder(project)} />
        </Link>
      }
      actions={
        <Menu
          label="Task actions"
          items={
            isOpen(task)
              ? [{ label: 'Give up', icon: CircleSlash, run: () => setStopping(true) }]
              : []
          }
        />
      }
    >
      <div className="@container relative flex min-h-0 grow">
        <div className={clsx('flex min-w-0 flex-1 flex-col', file && '@max-4xl:invisible')}>
          <Scroller label="Task" className="relative min-h-0 grow">
            <div className="column space-y-7 py-6">
              <Summary task={task} />
              <Way task={task} library={library} onChoice={accepting?.choose} />
            </div>
          </Scroller>
          <div className="max-h-1/2 shrink-0 overflow-y-auto border-t bg-sunken has-[>:empty]:hidden">
            <div className="column space-y-2 py-3">
              {review && <TaskDecision task={task} review={review} accepting={accepting} />}
              {task.hold && <BudgetHold hold={task.hold} />}
              {task.waitsFor === 'retry' && (
                <>
                  {task.error && !task.maySkip && <Notice tone="bad">{task.error.detail}</Notice>}
                  <TaskRemedy task={task} />
                </>
              )}
            </div>
          </div>
        </div>
        {file && (
          <aside
            ref={panel}
            aria-label="File"
            tabIndex={-1}
            className="flex min-w-0 flex-1 bg-surface outline-none @max-4xl:absolute @max-4xl:inset-0 @4xl:border-l"
          >
            <Suspense fallback={<Loading />}>
              <File folder={library} path={file} />
            </Suspense>
          </aside>
        )}
      </div>
      {isStopping && <GiveUp task={task} onClose={() => setStopping(false)} />}
    </Page>
  );
}
