import { useQuery } from '@tanstack/react-query';
import { type NavigateOptions, useNavigate } from '@tanstack/react-router';
import { Command } from 'cmdk';
import { TextQuote, TextSearch } from 'lucide-react';
import { searchQuery } from '@/api/search';
import { useSettled } from '@/lib/useSettled';
import { toHit } from '@/shared/links';
import { Marked } from '@/ui/Marked';

const SHOWN_HITS = 6;

/** The messages that hold what was typed. The server has matched them, so they have no keywords. */
export function Hits({ search, onClose }: { search: string; onClose: () => void }) {
  const navigate = useNavigate();
  const { data, error } = useQuery(searchQuery(useSettled(search)));
  const hits = data?.hits.filter(({ seq }) => seq != null).slice(0, SHOWN_HITS) ?? [];
  if (!search || (hits.length === 0 && !error)) return null;

  const open = (to: NavigateOptions) => () => {
    onClose();
    void navigate(to);
  };
  return (
    <Command.Group heading={error ? 'Messages could not be searched' : 'Messages'}>
      {hits.map((hit) => {
        const id = `${hit.chatId}.${hit.seq}`;
        return (
          <Command.Item key={id} value={id} className="option py-1.5" onSelect={open(toHit(hit))}>
            <TextQuote className="text-muted" />
            <span className="min-w-0">
              <span className="line-clamp-2 wrap-anywhere">
                <Marked text={hit.snippet} typed={search} />
              </span>{' '}
              <span className="block truncate text-xs text-muted">{hit.title}</span>
            </span>
          </Command.Item>
        );
      })}
      <Command.Item
        value="all-results"
        className="option min-h-9"
        onSelect={open({ to: '/search', search: { q: search } })}
      >
        <TextSearch className="text-muted" />
        All results
      </Command.Item>
    </Command.Group>
  );
}
