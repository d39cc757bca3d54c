import { Link, type LinkOptions } from '@tanstack/react-router';
import { clsx } from 'clsx';
import { type ReactNode, useEffect, useRef } from 'react';

interface Tab<Id> {
  id: Id;
  label: string;
}

interface Props<Id> {
  tabs: readonly Tab<Id>[];
  link: (id: Id) => LinkOptions;
}

const IN_A_ROW =
  'flex h-10 shrink-0 items-center border-y-2 border-[transparent] font-medium text-muted -outline-offset-2 hover:text-ink aria-[current=page]:border-b-accent aria-[current=page]:text-ink';

const IN_A_LIST =
  '@4xl:h-7 @4xl:rounded-lg @4xl:border-0 @4xl:px-2 @4xl:font-normal @4xl:text-ink @4xl:hover:bg-tint @4xl:aria-[current=page]:bg-tint @4xl:aria-[current=page]:font-medium @4xl:pointer-coarse:h-10';

function Links<Id>({ tabs, link, className }: Props<Id> & { className?: string }) {
  return tabs.map(({ id, label }) => (
    <Link
      key={label}
      {...link(id)}
      activeOptions={{ exact: true, includeSearch: false }}
      className={clsx(IN_A_ROW, className)}
    >
      {label}
    </Link>
  ));
}

/** The parts of a page, each with a URL of its own. They wrap, so that none is out of sight. */
export function Tabs<Id>(props: Props<Id>) {
  return (
    <nav aria-label="Sections" className="shrink-0 border-b">
      <div className="column flex flex-wrap gap-x-4">
        <Links {...props} />
      </div>
    </nav>
  );
}

interface GroupedProps<Id> extends Pick<Props<Id>, 'link'> {
  groups: readonly { name: string; tabs: readonly Tab<Id>[] }[];
  current: Id;
  children: ReactNode;
}

/** For a page with too many parts to wrap: a list beside the current one, or with no room a row that scrolls. */
export function GroupedTabs<Id>({ groups, link, current, children }: GroupedProps<Id>) {
  const nav = useRef<HTMLElement>(null);
  useEffect(() => {
    const row = nav.current;
    const tab = row?.querySelector<HTMLElement>('[aria-current=page]');
    if (!row || !tab) return;
    // Unlike scrollIntoView, this leaves the place that Tab starts from alone.
    const centre = () =>
      (row.scrollLeft = tab.offsetLeft - (row.clientWidth - tab.offsetWidth) / 2);
    centre();
    // The list becomes a row when the window narrows or a tablet is turned.
    const observer = new ResizeObserver(centre);
    observer.observe(row);
    return () => observer.disconnect();
  }, [current]);
  return (
    <div className="@container flex min-h-0 grow flex-col">
      <div className="flex min-h-0 grow flex-col @4xl:flex-row">
        <nav
          ref={nav}
          aria-label="Sections"
          className="relative flex shrink-0 gap-4 overflow-auto border-b px-4 @max-4xl:mask-r-from-[calc(100%-2.5rem)] @max-4xl:pr-10 @4xl:w-40 @4xl:flex-col @4xl:border-r @4xl:border-b-0 @4xl:p-3 pointer-coarse:[scrollbar-width:none]"
        >
          {groups.map(({ name, tabs }) => (
            <div key={name} className="flex shrink-0 gap-4 @4xl:flex-col @4xl:gap-px">
              <p className="px-2 py-1 text-xs font-medium text-muted @max-4xl:hidden">{name}</p>
              <Links tabs={tabs} link={link} className={IN_A_LIST} />
            </div>
          ))}
        </nav>
        <div className="flex min-h-0 min-w-0 grow flex-col">{children}</div>
      </div>
    </div>
  );
}
