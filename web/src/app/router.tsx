import {
  createRootRoute,
  createRoute,
  createRouter,
  lazyRouteComponent,
  notFound,
  redirect,
} from '@tanstack/react-router';
import { chatQuery, startChat } from '@/api/chats';
import { queryClient, token } from '@/api/client';
import { here, inWorkspace, namedWorkspace, PERSONAL, wantedPage } from '@/api/here';
import { logQuery } from '@/api/log';
import { hasProjects } from '@/api/parts';
import { providersQuery } from '@/api/providers';
import { isAtLeast, leaveForSignIn, meQuery, signIn } from '@/api/session';
import { enterWorkspace, workspaceHref, workspacesQuery } from '@/api/workspaces';
import { ChatPage } from '@/features/chat/ChatPage';
import { Rows } from '@/features/chat/lazy';
import type { ListView } from '@/shared/links';
import { Failed, NotFound } from '@/shared/PageState';
import { type Panel, PANELS } from '@/shared/panels';
import { NoWorkspace } from './NoWorkspace';
import { FOLDER_VIEWS } from './panels';
import { Shell } from './Shell';

const root = createRootRoute({ notFoundComponent: NoWorkspace });

const getMe = () => queryClient.query({ ...meQuery, staleTime: 'static' });

async function enter() {
  if (!token.get()) {
    wantedPage.keep();
    redirect({ to: '/sign-in', replace: true, throw: true });
  }
  const [entered] = await Promise.all([enterWorkspace(), getMe()]);
  if (!entered) notFound({ routeId: '__root__', throw: true });
}

async function hasProvider() {
  return (await queryClient.query({ ...providersQuery, staleTime: 0 })).length > 0;
}

/** A viewer starts no chat, and finds nothing in their own workspace. */
async function startViewing() {
  const shared = (await queryClient.query(workspacesQuery)).find(({ isPersonal }) => !isPersonal);
  if (shared && here.workspace === PERSONAL && namedWorkspace === null) {
    location.replace(workspaceHref(shared.slug, '/chats'));
  } else {
    redirect({ to: '/chats', replace: true, throw: true });
  }
}

function requireProjects() {
  if (!hasProjects()) redirect({ to: '/chats', replace: true, throw: true });
}

const signInRoute = createRoute({
  getParentRoute: () => root,
  path: '/sign-in',
  component: lazyRouteComponent(() => import('@/features/sign-in/SignInPage'), 'SignInPage'),
  async beforeLoad({ location: { hash: code } }) {
    let refusal: Error | null = null;
    if (code) await signIn(code).catch((error: unknown) => (refusal = error as Error));
    // A spent link is no obstacle to someone who is signed in already.
    if (token.get()) {
      const href = wantedPage.take();
      // Another page may be in another workspace, which takes a fresh load.
      redirect({ href, reloadDocument: href !== '/', replace: true, throw: true });
    }
    return { refusal };
  },
});

const returnRoute = createRoute({
  getParentRoute: () => root,
  path: '/sign-in/return',
  component: lazyRouteComponent(() => import('@/features/sign-in/ReturnPage'), 'ReturnPage'),
});

const resetRoute = createRoute({
  getParentRoute: () => root,
  path: '/sign-in/reset',
  component: lazyRouteComponent(() => import('@/features/sign-in/ResetPage'), 'ResetPage'),
});

const invitationRoute = createRoute({
  getParentRoute: () => root,
  path: '/invitation',
  component: lazyRouteComponent(
    () => import('@/features/sign-in/InvitationPage'),
    'InvitationPage',
  ),
});

const firstRunRoute = createRoute({
  getParentRoute: () => root,
  path: '/welcome',
  component: lazyRouteComponent(() => import('@/features/first-run/FirstRunPage'), 'FirstRunPage'),
  async beforeLoad() {
    await enter();
    if (await hasProvider()) redirect({ to: '/', replace: true, throw: true });
  },
});

const shell = createRoute({
  getParentRoute: () => root,
  id: 'shell',
  component: Shell,
  beforeLoad: enter,
});

const getParentRoute = () => shell;

/** The router reads `?q=404` as a number. */
const text = (value: unknown) =>
  typeof value === 'string' || typeof value === 'number' ? `${value}` : undefined;

const number = (value: unknown) => (typeof value === 'number' ? value : undefined);

const flag = (value: unknown) => value === true || undefined;

const listView = ({ project, grouped }: Record<string, unknown>): ListView => ({
  project: text(project),
  grouped: flag(grouped),
});

const openFile = ({ file }: Record<string, unknown>): { file?: string } => ({ file: text(file) });

/** The event that a chat is opened at, its side panel, and what that shows. */
interface ChatView {
  at?: number;
  panel?: Panel;
  run?: string;
  file?: string;
  job?: string;
  port?: number;
  page?: string;
}

const chatView = (search: Record<string, unknown>): ChatView => ({
  at: number(search.at),
  panel: PANELS.find(({ id }) => id === search.panel)?.id,
  run: text(search.run),
  file: text(search.file),
  job: text(search.job),
  port: number(search.port),
  page: text(search.page),
});

const pages = [
  createRoute({
    getParentRoute,
    path: '/',
    async beforeLoad() {
      if (!isAtLeast(await getMe(), 'member')) return startViewing();
      if (!(await hasProvider())) redirect({ to: '/welcome', replace: true, throw: true });
      const params = { chatId: (await startChat()).id };
      redirect({ to: '/chats/$chatId', params, replace: true, throw: true });
    },
  }),
  createRoute({
    getParentRoute,
    path: '/chats/$chatId',
    component: () => <ChatPage views={FOLDER_VIEWS} />,
    remountDeps: ({ params }) => params,
    validateSearch: chatView,
    // Also runs when a link is pointed at, so the chat is usually there before the click.
    loader({ params: { chatId } }) {
      // The page shows any failure.
      void Promise.allSettled([
        queryClient.query(chatQuery(chatId)).then(({ empty }) => (empty ? null : Rows.preload?.())),
        queryClient.query(logQuery(chatId)),
      ]);
    },
  }),
  createRoute({
    getParentRoute,
    path: '/chats',
    component: lazyRouteComponent(() => import('@/features/chats/ChatsPage'), 'ChatsPage'),
    validateSearch: (search: Record<string, unknown>): ListView & { archived?: true } => ({
      ...listView(search),
      archived: flag(search.archived),
    }),
  }),
  createRoute({
    getParentRoute,
    path: '/inbox',
    component: lazyRouteComponent(() => import('@/features/inbox/InboxPage'), 'InboxPage'),
  }),
  createRoute({
    getParentRoute,
    path: '/board',
    component: lazyRouteComponent(() => import('@/features/board/BoardPage'), 'BoardPage'),
    validateSearch: listView,
  }),
  createRoute({
    getParentRoute,
    path: '/search',
    component: lazyRouteComponent(() => import('@/features/search/SearchPage'), 'SearchPage'),
    validateSearch: ({
      q,
      project,
    }: Record<string, unknown>): { q?: string; project?: string } => ({
      q: text(q),
      project: text(project),
    }),
  }),
  createRoute({
    getParentRoute,
    path: '/projects',
    beforeLoad: requireProjects,
    component: lazyRouteComponent(() => import('@/features/projects/ProjectsPage'), 'ProjectsPage'),
  }),
  createRoute({
    getParentRoute,
    path: '/projects/$project/{-$tab}',
    beforeLoad: requireProjects,
    component: lazyRouteComponent(() => import('./ProjectRoute'), 'ProjectRoute'),
    validateSearch: (search: Record<string, unknown>): { file?: string; item?: string } => ({
      ...openFile(search),
      item: text(search.item),
    }),
    remountDeps: ({ params }) => params.project,
  }),
  createRoute({
    getParentRoute,
    path: '/tasks/$taskId',
    beforeLoad: requireProjects,
    remountDeps: ({ params }) => params,
    component: lazyRouteComponent(() => import('./TaskRoute'), 'TaskRoute'),
    validateSearch: openFile,
  }),
  createRoute({
    getParentRoute,
    path: '/proposals/$proposalId',
    beforeLoad: requireProjects,
    remountDeps: ({ params }) => params,
    component: lazyRouteComponent(
      () => import('@/features/proposals/ProposalPage'),
      'ProposalPage',
    ),
  }),
  createRoute({
    getParentRoute,
    path: '/usage',
    component: lazyRouteComponent(() => import('@/features/usage/UsagePage'), 'UsagePage'),
  }),
  createRoute({
    getParentRoute,
    path: '/agents',
    component: lazyRouteComponent(() => import('@/features/agents/AgentsPage'), 'AgentsPage'),
  }),
  createRoute({
    getParentRoute,
    path: '/agents/$agent/{-$tab}',
    component: lazyRouteComponent(() => import('./AgentRoute'), 'AgentRoute'),
    validateSearch: openFile,
    remountDeps: ({ params }) => params.agent,
  }),
  createRoute({
    getParentRoute,
    path: '/skills',
    component: lazyRouteComponent(() => import('@/features/skills/SkillsPage'), 'SkillsPage'),
  }),
  createRoute({
    getParentRoute,
    path: '/skills/$skill/{-$tab}',
    component: lazyRouteComponent(() => import('@/features/skills/SkillPage'), 'SkillPage'),
    validateSearch: openFile,
    remountDeps: ({ params }) => params.skill,
  }),
  createRoute({
    getParentRoute,
    path: '/connectors/{-$connector}',
    component: lazyRouteComponent(
      () => import('@/features/connectors/ConnectorsPage'),
      'ConnectorsPage',
    ),
  }),
  createRoute({
    getParentRoute,
    path: '/settings/{-$tab}',
    component: lazyRouteComponent(() => import('@/features/settings/SettingsPage'), 'SettingsPage'),
  }),
  createRoute({
    getParentRoute,
    path: '/organization/{-$tab}',
    component: lazyRouteComponent(
      () => import('@/features/organization/OrganizationPage'),
      'OrganizationPage',
    ),
    validateSearch: (search: Record<string, unknown>): { audience?: string } => ({
      audience: text(search.audience),
    }),
  }),
  createRoute({
    getParentRoute,
    path: '/drive',
    component: lazyRouteComponent(() => import('@/features/files/DrivePage'), 'DrivePage'),
    validateSearch: openFile,
  }),
  createRoute({ getParentRoute, path: '$', component: () => <NotFound what="page" /> }),
] as const;

export const router = createRouter({
  routeTree: root.addChildren([
    signInRoute,
    returnRoute,
    resetRoute,
    invitationRoute,
    firstRunRoute,
    shell.addChildren(pages),
  ]),
  // Every address names its workspace, and no route needs to know.
  rewrite: {
    input({ url }) {
      url.searchParams.delete('workspace');
      return url;
    },
    output: ({ url }) => inWorkspace(url),
  },
  defaultPreload: 'intent',
  // A reload also cures the commonest cause: a script that an upgrade has replaced.
  defaultErrorComponent: ({ error }) => (
    <Failed error={error as Error} retry={() => location.reload()} />
  ),
});

// The session can end here, in another tab or on the server.
let signedIn = token.get() !== null;
token.subscribe(() => {
  if (signedIn && !token.get()) leaveForSignIn();
  signedIn = token.get() !== null;
});

declare module '@tanstack/react-router' {
  interface Register {
    router: typeof router;
  }
}
