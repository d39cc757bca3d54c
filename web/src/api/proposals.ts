import { infiniteQueryOptions, queryOptions } from '@tanstack/react-query';
import { api, body, itemsOf, paging, refresh } from './client';
import type { paths } from './schema.gen';
import type { Schemas } from './types';

type ItemOf<Path extends '/proposals/{id}/files' | '/proposals/{id}/conflicts'> =
  paths[Path]['get']['responses'][200]['content']['application/json']['items'][number];

export type Proposal = Schemas['Proposal'];
export type ProposalFile = ItemOf<'/proposals/{id}/files'>;
export type Conflict = ItemOf<'/proposals/{id}/conflicts'>;
export type Acceptance = Schemas['ProposalAcceptance'];
export type Keep = Schemas['Keep'];
export type Check = Schemas['ProposalCheck'];
export type ProposalSettings = Required<Schemas['ProposalSettings']>;

const at = (id: string) => ({ params: { path: { id } } });
const of = (project: string) => ({ params: { path: { project } } });

export const proposalsQuery = (project: string) =>
  infiniteQueryOptions({
    queryKey: ['work', 'proposals', project],
    queryFn: ({ pageParam: after }) =>
      body(
        api.GET('/projects/{project}/proposals', {
          params: { path: { project }, query: { after } },
        }),
      ),
    ...paging,
    select: itemsOf,
  });

export const proposalQuery = (id: string) =>
  queryOptions({
    queryKey: ['work', 'proposal', id],
    queryFn: () => body(api.GET('/proposals/{id}', at(id))),
  });

export const chatProposalQuery = (chat: string) =>
  queryOptions({
    queryKey: ['work', 'chat-proposal', chat],
    queryFn: () => body(api.GET('/chats/{id}/proposal', at(chat))),
  });

/** A revision's files never change. */
export const proposalFilesQuery = ({ id, revision }: Proposal) =>
  infiniteQueryOptions({
    queryKey: ['proposal-files', id, revision],
    queryFn: ({ pageParam: after }) =>
      body(api.GET('/proposals/{id}/files', { params: { path: { id }, query: { after } } })),
    ...paging,
    select: itemsOf,
    staleTime: Infinity,
  });

/** They depend on the folder as it is now, so no answer is kept. */
export const conflictsQuery = ({ id, revision }: Proposal) =>
  queryOptions({
    queryKey: ['work', 'conflicts', id, revision],
    queryFn: async () => (await body(api.GET('/proposals/{id}/conflicts', at(id)))).items,
    staleTime: 0,
    gcTime: 0,
  });

export const proposalSettingsQuery = (project: string) =>
  queryOptions({
    queryKey: ['work', 'proposal-settings', project],
    queryFn: async () =>
      (await body(
        api.GET('/projects/{project}/proposal-settings', of(project)),
      )) as ProposalSettings,
  });

/** Also after a refusal, which means that the proposal or the folder is no longer as shown. */
async function changing(request: Promise<unknown>) {
  try {
    await request;
  } finally {
    void refresh('files', 'documents', 'inbox');
    await refresh('work');
  }
}

export const setProposalSettings = (project: string, settings: ProposalSettings) =>
  changing(api.PUT('/projects/{project}/proposal-settings', { ...of(project), body: settings }));

export const acceptProposal = (id: string, acceptance: Acceptance) =>
  changing(api.POST('/proposals/{id}/accept', { ...at(id), body: acceptance }));

export const rejectProposal = ({ id, revision }: Proposal) =>
  changing(api.POST('/proposals/{id}/reject', { ...at(id), body: { revision } }));

export const sendProposalBack = (id: string, comment: string) =>
  changing(api.POST('/proposals/{id}/send-back', { ...at(id), body: { comment } }));

export const renewProposal = (id: string) => changing(api.POST('/proposals/{id}/renew', at(id)));

export const takeProposalBack = (id: string, how: 'undo' | 'redo', skipClashes = false) =>
  changing(api.POST(`/proposals/{id}/${how}`, { ...at(id), body: { skipClashes } }));
