import { type Query, QueryClient } from '@tanstack/react-query';
import createClient from 'openapi-fetch';
import { stored } from '@/lib/stored';
import { inWorkspace } from './here';
import type { paths } from './schema.gen';
import type { Problem } from './types';

export const API_ROOT = '/api/v1';

export const token = stored<string | null>('token', null);

/** The server's refusal. Its message is written for people. */
class ApiError extends Error {
  constructor(
    readonly status: number,
    detail: string,
    readonly code?: string,
  ) {
    super(detail);
  }
}

export function isNotFound(error: unknown): boolean {
  return error instanceof ApiError && error.status === 404;
}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof ApiError && error.code === code;
}

async function refusal(response: Response): Promise<ApiError> {
  // A proxy in front of the server answers in a format of its own.
  if (!response.headers.get('Content-Type')?.includes('problem+json')) {
    const { status, statusText } = response;
    return new ApiError(status, `The server answered ${status} ${statusText}.`);
  }
  const { detail, code } = (await response.json()) as Problem;
  return new ApiError(response.status, detail, code);
}

/** A chat's or an approval's id leads to its workspace, which for the Inbox may be another than this page's. */
const ANYWHERE =
  /^\/(me$|orgs\/|workspaces|chats\/|approvals\/|decisions\/|budgets\/|tasks\/|proposals\/)/;

class WorkspaceRequest extends Request {
  constructor(input: RequestInfo | URL, init?: RequestInit) {
    const url = new URL(new Request(input).url);
    const anywhere = ANYWHERE.test(url.pathname.slice(API_ROOT.length));
    super(anywhere ? url : inWorkspace(url), init);
  }
}

export const api = createClient<paths>({ baseUrl: API_ROOT, Request: WorkspaceRequest });

api.use({
  onRequest({ request }) {
    if (!request.headers.has('Authorization')) {
      request.headers.set('Authorization', `Bearer ${token.get()}`);
    }
  },
  async onResponse({ request, response }) {
    if (response.ok) return;
    const ours = request.headers.get('Authorization') === `Bearer ${token.get()}`;
    if (response.status === 401 && ours) token.set(null);
    throw await refusal(response);
  },
  onError: () => new Error('Cannot reach the server. Check that Workstead is running.'),
});

/** The body of an answer. Failures have been thrown by then. */
export async function body<T>(request: Promise<{ data?: T }>): Promise<T> {
  return (await request).data as T;
}

/** What every `{items, next}` list needs to be an infinite query. */
export const paging = {
  initialPageParam: undefined as string | undefined,
  getNextPageParam: (page: { next?: string | null }) => page.next,
};

export function itemsOf<T>(data: { pages: { items: T[] }[] }): T[] {
  return data.pages.flatMap((page) => page.items);
}

/** What a request needs to send a file as its body. */
export const bytes = (file: File) => ({
  headers: { 'Content-Type': 'application/octet-stream' },
  // The generated types know no binary bodies, so the serializer supplies the file.
  body: '',
  bodySerializer: () => file,
});

export const queryClient = new QueryClient({
  defaultOptions: {
    // A server on this machine is reachable whatever the browser thinks of the network.
    queries: { networkMode: 'always', staleTime: 30_000, retry: false },
    mutations: { networkMode: 'always' },
  },
});

/** Refetches what is on screen of these resources, and marks the rest as old. */
export async function refresh(...resources: string[]) {
  await Promise.all(
    resources.map((key) => {
      const queryKey = [key];
      const loading = queryClient.getQueryCache().findAll({ queryKey, fetchStatus: 'fetching' });
      for (const query of loading) {
        if (query.state.data === undefined || !query.isActive()) refreshOnArrival(query);
      }
      return queryClient.invalidateQueries({ queryKey });
    }),
  );
}

/** A first or unwatched fetch is not started again, and its answer, read before the change, would pass as fresh. */
function refreshOnArrival(query: Query) {
  query.fetch().then(
    () => queryClient.invalidateQueries({ queryKey: query.queryKey, exact: true }),
    () => undefined,
  );
}
