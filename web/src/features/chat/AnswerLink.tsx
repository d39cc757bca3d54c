import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { toDrive, toProject } from '@/shared/links';
import { Outside } from '@/shared/Markdown';
import { useOpenChat } from './context';
import { linkedIn } from './linked';

const LOCAL_SERVER = /^http:\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0):(\d+)(?:\/(.*))?$/i;

/** A link in an answer, which may name what only the agent reaches by that address. */
export function AnswerLink({ href = '', children }: { href?: string; children?: ReactNode }) {
  const { folder } = useOpenChat();
  const project = folder?.project;
  const linked = linkedIn({ path: project?.path, isDrive: folder?.agent?.home === 'drive' }, href);
  if (linked) {
    const { root, file } = linked;
    const place =
      root === 'folder'
        ? ({ to: '.', search: { panel: 'files', file } } as const)
        : root === 'drive'
          ? toDrive(file)
          : project && { ...toProject(project, root), search: { file } };
    if (place) {
      return (
        <Link {...place} title={`Open ${file}`}>
          {children}
        </Link>
      );
    }
  }

  // An agent's `localhost` is its boundary's, which a browser reaches only through a preview.
  const [, port, page] = LOCAL_SERVER.exec(href) ?? [];
  if (!port) return <Outside href={href}>{children}</Outside>;
  return (
    <Link to="." search={{ panel: 'preview', port: Number(port), page }} title="Open the preview">
      {children}
    </Link>
  );
}
