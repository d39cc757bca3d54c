import type { Notice } from '@/api/inbox';
import { LinkAcross } from './Source';

/** Each subject's own details and buttons. */
export function Decide({ notice: { workspaceId, path } }: { notice: Notice }) {
  return (
    <LinkAcross workspaceId={workspaceId} path={path} className="inline-block link">
      Open it to decide
    </LinkAcross>
  );
}
