import { Link } from '@tanstack/react-router';
import type { ImportGroup } from '@/api/imports';
import { plural } from '@/lib/format';
import { toAgent, toChat, toProject } from '@/shared/links';
import { Folded } from '@/ui/Folded';
import { Scroller } from '@/ui/Scroller';

type Item = ImportGroup['items'][number];

/** Each fate's heading in a preview, and afterwards. */
const FATES = [
  ['new', 'Will be added', 'Added'],
  ['updated', 'Will be updated', 'Updated'],
  ['present', 'Already here', 'Already here'],
  ['skipped', 'Will be skipped', 'Skipped'],
] as const;

/** A group that is no longer starts open. */
const SHORT = 8;

export function ImportGroups({ groups, isPreview }: { groups: ImportGroup[]; isPreview: boolean }) {
  return FATES.map(([fate, before, after]) => {
    const own = groups.filter((group) => group.fate === fate);
    const heading = isPreview ? before : after;
    return (
      own.length > 0 && (
        <section key={fate} aria-label={heading} className="rounded-xl border px-4 py-3">
          <h3 className="pb-1 font-semibold">{heading}</h3>
          {own.map((group) => (
            <Group key={group.kind} group={group} heading={heading} />
          ))}
        </section>
      )
    );
  });
}

function Group({ group, heading }: { group: ImportGroup; heading: string }) {
  const { fate, kind, count, items } = group;
  const title = counted(group);
  if (items.length === 0) return <p className="py-1.5 pl-5 font-medium">{title}</p>;
  const noted = items.filter(({ note }) => note);
  return (
    <Folded title={title} open={noted.length > 0 || (fate !== 'present' && count <= SHORT)}>
      <Scroller label={`${heading}: ${title}`} className="max-h-72 pb-2 pl-5">
        <ul className="space-y-1 wrap-anywhere">
          {[...noted, ...items.filter(({ note }) => !note)].map((item, index) => (
            <li key={index}>
              <Name kind={kind} item={item} />
              <div className="text-muted">{item.note}</div>
            </li>
          ))}
          {count > items.length && (
            <li className="text-muted">and {(count - items.length).toLocaleString('en')} more</li>
          )}
        </ul>
      </Scroller>
    </Folded>
  );
}

function Name({ kind, item: { id, name } }: { kind: ImportGroup['kind']; item: Item }) {
  if (!id || (kind !== 'chat' && kind !== 'project' && kind !== 'agent')) return name;
  const to = { chat: toChat(id), project: toProject({ slug: id }), agent: toAgent({ slug: id }) };
  return (
    <Link {...to[kind]} className="inline-block py-0.5 link">
      {name}
    </Link>
  );
}

function counted({ kind, count }: ImportGroup): string {
  if (kind === 'entry') return `${plural(count, 'entry', 'entries')} of memory`;
  return kind === 'process' ? plural(count, kind, 'processes') : plural(count, kind);
}
