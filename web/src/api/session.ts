import { api, body, token } from './client';

/** Trades a sign-in link's code, which works once, for a lasting token. */
export async function signIn(code: string) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(code)}` };
  token.set((await body(api.POST('/sessions', { headers }))).token);
}

export async function signOut() {
  await api.DELETE('/sessions/current');
  token.set(null);
}

/** Signs out if the token is no longer good. A refused WebSocket does not say so itself. */
export function checkSession() {
  api.GET('/me').catch(() => undefined);
}
