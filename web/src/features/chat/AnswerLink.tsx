import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { libraryFile, linkedFile } from '@/lib/paths';
import { toDrive, toProject } from '@/shared/links';
import { Outside } from '@/shared/Markdown';
import { useOpenChat } from './context';

const LOCAL_SERVER = /^http:\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0):(\d+)(?:\/(.*))?$/i;

const DRIVE = /^drive:\/*/;

/** A link in an answer, which may name what only the agent reaches by that address. */
export function AnswerLink({ href = '', children }: { href?: string; children?: ReactNode }) {
  const { folder } = useOpenChat();
  const saved = libraryFile(href);
  if (saved && folder?.project) {
    return (
      <Link
        {...toProject(folder.project, 'library')}
        search={{ file: saved }}
        title={`Open ${saved}`}
      >
        {children}
      </Link>
    );
  }

  const atHome = folder?.agent?.home === 'drive';
  const file = (atHome || DRIVE.test(href)) && linkedFile('', href.replace(DRIVE, '/'));
  if (file) {
    const place = atHome ? ({ to: '.', search: { panel: 'files', file } } as const) : toDrive(file);
    return (
      <Link {...place} title={`Open ${file}`}>
        {children}
      </Link>
    );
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
