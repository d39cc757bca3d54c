import { useQuery } from '@tanstack/react-query';
import { Link, useLocation, useNavigate, useSearch } from '@tanstack/react-router';
import { clsx } from 'clsx';
import { SearchX, TextSearch } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { hasProjects } from '@/api/parts';
import { MOST_HITS, searchQuery } from '@/api/search';
import type { Hit, Project } from '@/api/types';
import { plural } from '@/lib/format';
import { useSettled } from '@/lib/useSettled';
import { FolderChip } from '@/shared/Avatar';
import { toHit } from '@/shared/links';
import { ProjectFilter, WithProject } from '@/shared/ProjectFilter';
import { useFolders } from '@/shared/useFolders';
import { Ago } from '@/ui/Ago';
import { BOX } from '@/ui/Field';
import { Marked } from '@/ui/Marked';
import { Page, PageBody } from '@/ui/Page';
import { Card } from '@/ui/Section';
import { Empty, Loaded } from '@/ui/States';

export function SearchPage() {
  const { project } = useSearch({ from: '/shell/search' });
  // Typing replaces the entry in the history. Any other way here starts afresh from the URL.
  const entry = useLocation({ select: ({ state }) => state.__TSR_index });
  return (
    <WithProject slug={project}>{(found) => <Search key={entry} project={found} />}</WithProject>
  );
}

function Search({ project }: { project?: Project }) {
  const navigate = useNavigate();
  const search = useSearch({ from: '/shell/search' });
  const change = (to: typeof search) =>
    void navigate({ to: '/search', search: { ...search, ...to }, replace: true });
  const query = useQuery(searchQuery(useSettled(search.q ?? ''), project?.id));
  const box = useRef<HTMLInputElement>(null);
  useEffect(() => {
    // After a frame, so that the palette has let the focus go.
    requestAnimationFrame(() => box.current?.focus());
  }, []);
  return (
    <Page title="Search">
      <PageBody>
        <div className="space-y-4">
          <div
            role="search"
            className="flex items-center gap-2 max-sm:flex-wrap [&>button]:h-9.5 sm:[&>button]:shrink-0!"
          >
            <input
              ref={box}
              type="search"
              aria-label="Search messages"
              placeholder="Search messages…"
              defaultValue={search.q}
              className={clsx(BOX, 'min-w-0')}
              onChange={({ target }) => change({ q: target.value || undefined })}
            />
            <ProjectFilter value={project} onChange={(to) => change({ project: to?.slug })} />
          </div>
          <Loaded query={query}>{(found) => <Results {...found} />}</Loaded>
        </div>
      </PageBody>
    </Page>
  );
}

function Results({ q, hits }: { q: string; hits: Hit[] }) {
  const { folderOf } = useFolders();
  if (!q.trim()) {
    return (
      <Empty icon={TextSearch} title="Find what was said">
        Search your messages, the agents’ answers and the titles of all chats, archived ones too.
      </Empty>
    );
  }
  return (
    <>
      <p role="status" className={hits.length > 0 ? 'px-1 text-muted' : 'sr-only'}>
        {hits.length < MOST_HITS
          ? plural(hits.length, 'result')
          : `The newest ${MOST_HITS} results. Add a word ${hasProjects() ? 'or pick a project ' : ''}to find older ones.`}
      </p>
      {hits.length === 0 ? (
        <Empty icon={SearchX} title={`Nothing found for “${q}”`}>
          Every word must be in the same message. Try fewer words
          {hasProjects() && ', or another project'}.
        </Empty>
      ) : (
        <Card>
          {hits.map((hit) => {
            const folder = folderOf(hit);
            return (
              <Link
                key={`${hit.chatId}.${hit.seq}`}
                {...toHit(hit)}
                className="block space-y-0.5 px-4 py-3 -outline-offset-2 hover:bg-tint"
              >
                <span className="flex items-center gap-3">
                  <span className="grow truncate font-medium">
                    {hit.seq == null ? <Marked text={hit.title} typed={q} /> : hit.title}
                  </span>
                  <span className="flex max-w-1/2 shrink-0 items-center gap-3 text-xs text-muted">
                    {folder && <FolderChip folder={folder} />}
                    <Ago time={hit.at} />
                  </span>
                </span>
                {hit.seq != null && (
                  <span className="block wrap-anywhere text-muted">
                    <Marked text={hit.snippet} typed={q} />
                  </span>
                )}
              </Link>
            );
          })}
        </Card>
      )}
    </>
  );
}
