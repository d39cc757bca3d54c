import type { UseInfiniteQueryResult, UseQueryResult } from '@tanstack/react-query';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './Button';
import { Notice } from './Notice';
import { Spinner } from './Spinner';

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children: ReactNode;
}

/** Stands where content would be, and says what to do next. */
export function Empty({ icon: Icon, title, action, children }: EmptyProps) {
  return (
    <div className="m-auto flex max-w-md flex-col items-center px-6 py-12 text-center">
      <div className="mb-4 rounded-xl border bg-sunken p-3 text-muted">
        <Icon className="size-5" />
      </div>
      <h2 className="text-base font-semibold tracking-tight wrap-anywhere">{title}</h2>
      <p className="mt-1 text-balance text-muted">{children}</p>
      {action && <div className="mt-5 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}

/** It fades in late, so a quick answer shows no flash. */
export function Loading() {
  return (
    <div className="m-auto flex animate-late justify-center p-6 text-muted">
      <Spinner label="Loading" />
    </div>
  );
}

interface LoadedProps<T> {
  query: Pick<UseQueryResult<T>, 'data' | 'error'> & { refetch: () => Promise<unknown> };
  children: (data: T) => ReactNode;
}

/** Draws a query's data, or that it is loading, or why it failed. */
export function Loaded<T>({ query, children }: LoadedProps<T>) {
  if (query.data !== undefined) return children(query.data);
  if (!query.error) return <Loading />;
  return (
    <Notice tone="bad" action={<Button onClick={() => void query.refetch()}>Try again</Button>}>
      {query.error.message}
    </Notice>
  );
}

export function ShowMore({ query }: { query: UseInfiniteQueryResult }) {
  if (!query.hasNextPage) return null;
  return (
    <Button look="quiet" busy={query.isFetchingNextPage} onClick={() => void query.fetchNextPage()}>
      Show more
    </Button>
  );
}
