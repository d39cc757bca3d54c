import type { KeyboardEvent } from 'react';

export const MODIFIER = /Mac|iPhone|iPad/.test(navigator.userAgent) ? '⌘' : 'Ctrl ';

export function isTouchScreen(): boolean {
  return matchMedia('(pointer: coarse)').matches;
}

/** Whether the key belongs to an input method, which uses Enter and Escape itself. */
export function isComposing({ nativeEvent }: KeyboardEvent): boolean {
  // Safari ends the composition before it reports the key, and marks it by this code alone.
  // eslint-disable-next-line @typescript-eslint/no-deprecated
  return nativeEvent.isComposing || nativeEvent.keyCode === 229;
}

/** Enter sends. With Shift, or on a touch keyboard that has no Shift-Enter, it breaks the line. */
export function isSendKey(event: KeyboardEvent): boolean {
  if (event.key !== 'Enter' || event.shiftKey || isComposing(event)) return false;
  return event.ctrlKey || event.metaKey || !isTouchScreen();
}
