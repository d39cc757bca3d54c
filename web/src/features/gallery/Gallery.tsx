import { useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { Link, useNavigate, useSearch } from '@tanstack/react-router';
import { Images, Play } from 'lucide-react';
import { type GalleryItem, galleryQuery, mediaModelsQuery } from '@/api/media';
import type { Project } from '@/api/types';
import { nameOf } from '@/lib/paths';
import { toProject, toSettings } from '@/shared/links';
import { MadeMedia } from '@/shared/MadeMedia';
import { Ago } from '@/ui/Ago';
import { PageBody } from '@/ui/Page';
import { Section } from '@/ui/Section';
import { Empty, Loaded, ShowMore } from '@/ui/States';
import { fileOf } from './file';
import { Viewer } from './Viewer';

const FRAME = 'aspect-square! w-full rounded-xl border bg-sunken object-cover';

export function Gallery({ project }: { project: Project }) {
  const query = useInfiniteQuery(galleryQuery(project.id));
  const { item: open } = useSearch({ from: '/shell/projects/$project/{-$tab}' });
  const navigate = useNavigate();
  return (
    <PageBody>
      <Section
        title="Gallery"
        lead="The pictures and videos that were made here. Each is a file in the project’s folder."
      >
        <Loaded query={query}>
          {(items) =>
            items.length === 0 ? (
              <Nothing />
            ) : (
              <ul aria-label="Gallery" className="grid grid-cols-2 gap-x-4 gap-y-5 sm:grid-cols-3">
                {items.map((item) => (
                  <li key={item.id}>
                    <Tile project={project} item={item} />
                  </li>
                ))}
              </ul>
            )
          }
        </Loaded>
        <ShowMore query={query} />
      </Section>
      {open && (
        <Viewer
          project={project.id}
          id={open}
          onClose={() => void navigate(toProject(project, 'gallery'))}
        />
      )}
    </PageBody>
  );
}

/** A video is loaded only once it is opened. */
function Tile({ project, item }: { project: Project; item: GalleryItem }) {
  return (
    <Link
      {...toProject(project, 'gallery')}
      search={{ item: item.id }}
      className="block rounded-xl hover:*:first:border-edge"
    >
      {item.kind === 'picture' ? (
        <MadeMedia file={fileOf(item)} label="" className={FRAME} />
      ) : (
        <span className={`${FRAME} flex flex-col items-center justify-center gap-2 text-muted`}>
          <span className="rounded-full border bg-raised p-3 text-ink">
            <Play className="size-5 fill-current" />
          </span>
          Video
        </span>
      )}
      <span className="mt-2 line-clamp-2 wrap-anywhere">{item.prompt}</span>
      <span className="flex gap-1 text-xs text-muted">
        <span className="truncate">{nameOf(item.path)}</span>·
        <Ago time={item.createdAt} />
      </span>
    </Link>
  );
}

function Nothing() {
  const models = useQuery(mediaModelsQuery).data;
  return (
    <Empty icon={Images} title="Nothing has been made yet">
      {models && !models.pictures && !models.video ? (
        <>
          Agents can make pictures and videos once a model is chosen in{' '}
          <Link {...toSettings('media')} className="link">
            Settings
          </Link>
          .
        </>
      ) : (
        'Ask for a picture or a video in a chat here.'
      )}
    </Empty>
  );
}
