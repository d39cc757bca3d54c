import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { isHere, useWorkspace, workspaceHref, workspacesQuery } from '@/api/workspaces';
import { Ago } from '@/ui/Ago';

interface Props {
  workspaceId?: string | null;
  folderName?: string | null;
  time: string;
  /** What it is about within the folder. */
  children?: ReactNode;
}

/** Where an item of the Inbox comes from, and when. */
export function Source({ workspaceId, folderName, time, children }: Props) {
  const workspace = useQuery(workspacesQuery).data?.find(({ id }) => id === workspaceId);
  return (
    <p className="flex max-w-full gap-1.5 text-xs text-muted sm:max-w-[55%]">
      {workspace && !isHere(workspace) && (
        <>
          <span className="max-w-20 shrink-0 truncate">{workspace.name}</span>/
        </>
      )}
      {folderName && <span className="max-w-32 shrink-0 truncate">{folderName}</span>}
      {children && <>/{children}</>}
      {folderName && '· '}
      <Ago time={time} />
    </p>
  );
}

interface LinkProps {
  workspaceId?: string | null;
  path: string;
  className: string;
  children: ReactNode;
}

/** Another workspace takes a new page. */
export function LinkAcross({ workspaceId, path, className, children }: LinkProps) {
  const here = useWorkspace();
  if (!workspaceId || workspaceId === here?.id)
    return (
      <Link to={path} className={className}>
        {children}
      </Link>
    );
  return (
    <a href={workspaceHref(workspaceId, path)} className={className}>
      {children}
    </a>
  );
}
