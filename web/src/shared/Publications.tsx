import { useInfiniteQuery, useMutation } from '@tanstack/react-query';
import { Clock, Globe, History, Image, Link2Off, MessageSquare } from 'lucide-react';
import { useState } from 'react';
import {
  changePublication,
  type Publication,
  publicationsQuery,
  revokePublication,
} from '@/api/publish';
import { useMe } from '@/api/session';
import { formatBytes, plural } from '@/lib/format';
import { Ago } from '@/ui/Ago';
import { Badge } from '@/ui/Badge';
import { FormDialog } from '@/ui/FormDialog';
import { Menu } from '@/ui/Menu';
import { Options } from '@/ui/Options';
import { Card, CardRow } from '@/ui/Section';
import { Loaded, ShowMore } from '@/ui/States';
import { PublishedAddress } from './PublishedAddress';
import { ExpiryField, expiryOf, formatEnd } from './LinkExpiry';

const ICONS = { site: Globe, chat: MessageSquare, media: Image };

/** What has been published of a project, or with none from the whole workspace. */
export function Publications({ of, hint }: { of?: string; hint: string }) {
  const query = useInfiniteQuery(publicationsQuery(of));
  return (
    <>
      <Loaded query={query}>
        {(all) => (
          <Card>
            {all.length === 0 && <CardRow title="Nothing is published" detail={hint} />}
            {all.map((publication) => (
              <Row key={publication.id} publication={publication} />
            ))}
          </Card>
        )}
      </Loaded>
      <ShowMore query={query} />
    </>
  );
}

function Row({ publication }: { publication: Publication }) {
  const { title, source, target, version, versions, expiresAt, expired, userId } = publication;
  const [Asked, ask] = useState<typeof Revoke>();
  const [Icon, isLink, isOwn] = [ICONS[source.kind], target === 'link', useMe().id === userId];
  const item = (label: string, icon: typeof Clock, dialog: typeof Revoke) => ({
    label,
    icon,
    run: () => ask(() => dialog),
  });
  const changes = [item('Versions', History, Versions), item('Change expiry', Clock, Expire)];
  return (
    <div role="group" aria-label={title} className="flex items-start gap-3 px-4 py-3">
      <Icon className="mt-0.5 text-muted" />
      <div className="min-w-0 grow">
        <p className="flex flex-wrap items-center gap-x-2 font-medium wrap-anywhere">
          {title}
          {expired && <Badge>Expired</Badge>}
          {!isLink && <Badge>Remote</Badge>}
        </p>
        {!expired && <PublishedAddress url={publication.publishedUrl} />}
        <p className="text-xs text-muted">
          Published <Ago time={publication.publishedAt} />
          {!isOwn && ` by ${publication.userName}`}
          {versions.length > 1 && ` · version ${version} of ${versions[0]?.number}`}
          {expiresAt && ` · ${expired ? 'expired' : 'expires'} ${formatEnd(expiresAt)}`}
        </p>
      </div>
      <Menu
        label={`Actions for ${title}`}
        items={[
          ...(isLink && isOwn ? changes : []),
          item(isLink ? 'Revoke' : 'Forget', Link2Off, Revoke),
        ]}
      />
      {Asked && <Asked publication={publication} onClose={() => ask(undefined)} />}
    </div>
  );
}

interface Asking {
  publication: Publication;
  onClose: () => void;
}

function Versions({ publication: { id, version, versions }, onClose }: Asking) {
  const [chosen, choose] = useState(String(version));
  const save = useMutation({
    mutationFn: () => changePublication(id, { version: Number(chosen) }),
    onSuccess: onClose,
  });
  const options = versions.map(({ number, at, files, bytes }) => ({
    value: String(number),
    label: `Version ${number}${number === version ? ', shown now' : ''}`,
    detail: `${formatEnd(at)} · ${plural(files, 'file')}, ${formatBytes(bytes)}`,
  }));
  return (
    <FormDialog
      title="Versions"
      action="Show this version"
      state={save}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <Options label="Version" options={options} value={chosen} onChange={choose} />
    </FormDialog>
  );
}

function Expire({ publication: { id, expiresAt, expired }, onClose }: Asking) {
  const save = useMutation({
    mutationFn: (expiry: string) => changePublication(id, { expiresAt: expiryOf(expiry) }),
    onSuccess: onClose,
  });
  return (
    <FormDialog
      title="Change expiry"
      action="Save"
      state={save}
      onSubmit={(field) => save.mutate(field('expiry'))}
      onClose={onClose}
    >
      <ExpiryField present={expiresAt} />
      {expired && <p className="text-muted">A later end opens it again for all who had it.</p>}
    </FormDialog>
  );
}

function Revoke({ publication: { id, target, title }, onClose }: Asking) {
  const revoke = useMutation({ mutationFn: () => revokePublication(id) });
  const isLink = target === 'link';
  return (
    <FormDialog
      title={isLink ? 'Revoke this link?' : 'Forget this address?'}
      danger
      action={isLink ? 'Revoke' : 'Forget'}
      state={revoke}
      onSubmit={() => revoke.mutate()}
      onClose={onClose}
    >
      <p className="wrap-anywhere text-muted">
        {isLink
          ? `The link to “${title}” stops working for good, and its versions are erased.`
          : `“${title}” stays on the remote site. Remove it there to take it down.`}
      </p>
    </FormDialog>
  );
}
