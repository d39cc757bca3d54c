import { keepPreviousData, queryOptions } from '@tanstack/react-query';
import { api, body, refresh } from './client';
import type { Schemas } from './types';

export type Budget = Schemas['Budget'];
export type Hold = Schemas['Hold'];
export type Limit = Schemas['BudgetLimit'];
export type Price = Schemas['Price'];
export type RunBudgets = Schemas['RunBudgets'];
export type UsageReport = Schemas['UsageReport'];
export type UsageShare = Schemas['UsageShare'];
export type UsageTotal = Schemas['UsageTotal'];

/** Runs spend with no word from the server. */
const SPENDING = { staleTime: 0, refetchInterval: 15_000 };

const at = (id: string) => ({ params: { path: { id } } });

export const usageQuery = (days: number, project?: string) =>
  queryOptions({
    queryKey: ['work', 'usage', days, project],
    queryFn: () => body(api.GET('/usage', { params: { query: { days, project } } })),
    placeholderData: keepPreviousData,
    staleTime: 0,
  });

export const budgetsQuery = queryOptions({
  queryKey: ['work', 'budgets'],
  queryFn: () => body(api.GET('/budgets')),
  ...SPENDING,
});

/** By the id of its run, project, member or organization. */
export const budgetQuery = (id: string) =>
  queryOptions({
    queryKey: ['work', 'budgets', id],
    queryFn: () => body(api.GET('/budgets/{id}', at(id))),
    ...SPENDING,
  });

/** What a run waits for, with its log at `seq`. */
export const holdQuery = (runId: string, seq: number) =>
  queryOptions({
    queryKey: ['work', 'holds', runId, seq],
    queryFn: async () => (await body(api.GET('/runs/{id}', at(runId)))).hold ?? null,
    placeholderData: keepPreviousData,
    ...SPENDING,
  });

export const pricesQuery = queryOptions({
  queryKey: ['work', 'prices'],
  queryFn: () => body(api.GET('/prices')),
});

export async function setBudget(id: string, budget: Schemas['NewBudget']) {
  await api.PUT('/budgets/{id}', { ...at(id), body: budget });
  await refresh('work', 'inbox');
}

export async function setRunBudgets(p: string, runs: RunBudgets) {
  await api.PUT('/projects/{p}/budget/runs', { params: { path: { p } }, body: runs });
  await refresh('work', 'inbox');
}

export async function setPrice(model: string, price: Price | null) {
  await api.PUT('/prices/models', { body: { model, price } });
  await refresh('work', 'inbox');
}

/** Null leaves it to the provider's address. */
export async function setLocal(provider: string, local: boolean | null) {
  await api.PUT('/prices/local', { body: { provider, local } });
  await refresh('work', 'inbox');
}
