import { lazyRouteComponent } from '@tanstack/react-router';
import { Globe } from 'lucide-react';
import { Suspense, useState } from 'react';
import { hasPublishing } from '@/api/parts';
import type { Publishable } from '@/api/publish';
import type { MenuItem } from '@/ui/Menu';

const Dialog = lazyRouteComponent(() => import('./PublishDialog'), 'PublishDialog');

/** A menu's item for publishing something, or none while publishing is off. `dialog` must be drawn. */
export function usePublish() {
  const [what, open] = useState<Publishable>();
  return {
    items: (it: Publishable): MenuItem[] =>
      hasPublishing() ? [{ label: 'Publish…', icon: Globe, run: () => open(it) }] : [],
    dialog: what && (
      <Suspense>
        <Dialog what={what} onClose={() => open(undefined)} />
      </Suspense>
    ),
  };
}
