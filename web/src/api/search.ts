import { keepPreviousData, queryOptions } from '@tanstack/react-query';
import { api, body } from './client';

/** The server sends no more than this. */
export const MOST_HITS = 50;

/** The messages and titles that hold every word of `q`, newest first. */
export const searchQuery = (q: string, projectId?: string) =>
  queryOptions({
    queryKey: ['chats', 'search', q, projectId],
    async queryFn() {
      if (!q.trim()) return { q, hits: [] };
      const { items } = await body(api.GET('/search', { params: { query: { q, projectId } } }));
      return { q, hits: items };
    },
    placeholderData: keepPreviousData,
  });
