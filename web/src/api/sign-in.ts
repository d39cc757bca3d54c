import { queryOptions } from '@tanstack/react-query';
import { api, body, token } from './client';
import { lastWorkspace, PERSONAL, wantedPage } from './here';
import type { Body, Schemas } from './types';

/** In this tab's own storage, which is what ties a provider's answer to the tab that asked. */
const ATTEMPT = 'workstead.sign-in';

function bearing(code: string) {
  // The server would answer as to a program that forgot its token.
  if (!code) throw new Error('The link is cut short. Copy all of it, with what follows the #.');
  return { Authorization: `Bearer ${encodeURIComponent(code)}` };
}

/** Starts afresh, so that nothing stays of whoever used this browser before. */
async function arrive(session: Promise<{ data?: Schemas['Token'] }>): Promise<never> {
  token.set((await body(session)).token);
  lastWorkspace.set(PERSONAL);
  location.replace(wantedPage.take());
  // The form stays busy until the page is gone.
  return new Promise(() => undefined);
}

export const waysQuery = queryOptions({
  queryKey: ['sign-in'],
  queryFn: () => body(api.GET('/sign-in')),
});

export function signInWithPassword(typed: Body<'/sign-in/password', 'post'>) {
  return arrive(api.POST('/sign-in/password', { body: typed }));
}

export async function leaveForProvider(invitation?: string) {
  const { url, attempt } = await body(api.POST('/sign-in/provider', { body: { invitation } }));
  sessionStorage.setItem(ATTEMPT, attempt);
  location.assign(url);
}

/** Takes the provider's answer from this page's address. */
export async function returnFromProvider() {
  const answer = new URLSearchParams(location.search);
  const [code, state] = [answer.get('code'), answer.get('state')];
  const attempt = sessionStorage.getItem(ATTEMPT);
  sessionStorage.removeItem(ATTEMPT);
  if (!attempt) throw new Error('This sign-in did not begin in this tab. Start again.');
  if (!code || !state) {
    const cancelled = answer.get('error') === 'access_denied';
    throw new Error(
      cancelled
        ? 'The sign-in was cancelled, or the provider did not allow it.'
        : `The provider refused the request (${answer.get('error') ?? 'no reason given'}).`,
    );
  }
  return arrive(api.POST('/sign-in/provider/return', { body: { attempt, code, state } }));
}

export const welcomeQuery = (code: string) =>
  queryOptions({
    queryKey: ['welcome', code],
    queryFn: () => body(api.GET('/sign-in/invitation', { headers: bearing(code) })),
  });

export function acceptInvitation(code: string, person: Body<'/sign-in/invitation', 'post'>) {
  return arrive(api.POST('/sign-in/invitation', { headers: bearing(code), body: person }));
}

export const resetQuery = (code: string) =>
  queryOptions({
    queryKey: ['reset', code],
    queryFn: () => body(api.GET('/sign-in/reset', { headers: bearing(code) })),
  });

export function resetPassword(code: string, password: string) {
  return arrive(api.POST('/sign-in/reset', { headers: bearing(code), body: { password } }));
}
