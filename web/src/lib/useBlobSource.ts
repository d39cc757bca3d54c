import { useCallback } from 'react';

/**
 * A ref that has a picture or a player show these bytes. An object URL has this page's origin, so
 * `type` must be one that cannot hold a script.
 */
export function useBlobSource(bytes: Blob | undefined, type: string | undefined) {
  return useCallback(
    (element: { src: string } | null) => {
      if (!element || !bytes || !type) return;
      const url = URL.createObjectURL(new Blob([bytes], { type }));
      element.src = url;
      return () => URL.revokeObjectURL(url);
    },
    [bytes, type],
  );
}
