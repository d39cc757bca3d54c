import { useQueries, type UseQueryResult } from '@tanstack/react-query';
import { useCallback, useEffect, useEffectEvent, useMemo, useState } from 'react';
import { type Entry, type Listing, listingQuery } from '@/api/browse';
import type { Browsed } from '@/api/versions';
import { ancestorsOf, isWithin, joined, parentOf } from '@/lib/paths';
import { stored, useStored } from '@/lib/stored';

const NONE: string[] = [];

/** One line of the tree. */
export interface Row extends Entry {
  path: string;
  /** From 1, like `place`. */
  level: number;
  /** Its place among the entries of its folder, and how many those are. */
  place: number;
  of: number;
  expanded: boolean;
  /** Why an expanded folder shows nothing. */
  note?: string;
}

export type TreeState = ReturnType<typeof useTree>;

/** Which folders are expanded, the rows that this gives, and the row that the keyboard is at. */
export function useTree(folder: Browsed, file: string | undefined) {
  const kept = stored(`expanded.${folder.id}`, NONE);
  const expanded = useStored(kept);
  const [current, setCurrent] = useState(file);

  const listed = useMemo(() => {
    const isShown = (path: string) => ancestorsOf(path).every((above) => expanded.includes(above));
    return ['', ...expanded.filter(isShown)];
  }, [expanded]);
  const { rows, root } = useQueries({
    queries: listed.map((path) => listingQuery(folder, path)),
    combine: useCallback(
      (listings: UseQueryResult<Listing>[]) => flatten(listed, listings),
      [listed],
    ),
  });
  const index = useMemo(() => rows().findIndex(({ path }) => path === current), [rows, current]);

  const expand = (paths: string[]) => kept.set([...new Set([...kept.get(), ...paths])]);
  const showOpenFile = useEffectEvent((path: string) => expand(ancestorsOf(path)));
  useEffect(() => {
    if (file) showOpenFile(file);
  }, [file]);

  const row = rows()[index];
  return {
    root,
    rows: rows(),
    /** The folders whose entries are shown. */
    listed,
    index: Math.max(index, 0),
    /** Where something new would go. */
    here: row ? folderAt(row) : '',
    goTo: setCurrent,
    expand: (path: string) => expand([path]),
    /** With all that is in it. */
    collapse: (path: string) => kept.set(kept.get().filter((open) => !isWithin(open, path))),
    reveal: (path: string) => {
      expand(ancestorsOf(path));
      setCurrent(path);
    },
  };
}

export function folderAt({ kind, path }: Row): string {
  return kind === 'folder' ? path : parentOf(path);
}

function flatten(paths: string[], listings: UseQueryResult<Listing>[]) {
  const byPath = new Map(paths.map((path, index) => [path, listings[index]]));
  const rows: Row[] = [];
  function add(parent: string, level: number) {
    byPath.get(parent)?.data?.items.forEach((entry, index, all) => {
      const path = joined(parent, entry.name);
      const inside = entry.kind === 'folder' ? byPath.get(path) : undefined;
      const note =
        inside?.error?.message ?? (inside?.data?.items.length === 0 ? 'Empty' : undefined);
      rows.push({
        ...entry,
        path,
        level,
        place: index + 1,
        of: all.length,
        expanded: !!inside,
        note,
      });
      if (inside) add(path, level + 1);
    });
  }
  add('', 1);
  // Behind a function, which the query library does not compare row by row with the last result.
  return { rows: () => rows, root: listings[0] };
}
