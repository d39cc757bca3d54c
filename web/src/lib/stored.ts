import { useSyncExternalStore } from 'react';

const PREFIX = 'workstead.';

/** Parsed values, so that an unchanged one keeps its identity. */
const cache = new Map<string, unknown>();
const listeners = new Set<() => void>();

function notify() {
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

window.addEventListener('storage', ({ key }) => {
  if (key === null) cache.clear();
  else cache.delete(key);
  notify();
});

export interface Stored<T> {
  get: () => T;
  set: (value: T) => void;
  subscribe: (listener: () => void) => () => void;
}

/** A value that outlives a reload and is shared by all tabs. Setting `initial` forgets it. */
export function stored<T>(name: string, initial: T): Stored<T> {
  const key = PREFIX + name;
  return {
    subscribe,
    get() {
      if (!cache.has(key)) cache.set(key, JSON.parse(localStorage.getItem(key) ?? 'null'));
      return (cache.get(key) ?? initial) as T;
    },
    set(value) {
      // First, so that the page still works when the browser's storage is full.
      cache.set(key, value);
      notify();
      if (value === initial) localStorage.removeItem(key);
      else localStorage.setItem(key, JSON.stringify(value));
    },
  };
}

export function useStored<T>(value: Stored<T>): T {
  return useSyncExternalStore(value.subscribe, value.get);
}
