import { useInfiniteQuery, useMutation, useQuery } from '@tanstack/react-query';
import { useEffect, useId, useState } from 'react';
import { isNotFound } from '@/api/client';
import {
  discardSnapshot,
  type Publication,
  publicationsQuery,
  type Publishable,
  publishConfigQuery,
  sendSnapshot,
  type Snapshot,
  snapshotQuery,
} from '@/api/publish';
import { useMe } from '@/api/session';
import type { Project } from '@/api/types';
import { Button } from '@/ui/Button';
import { Choice } from '@/ui/Choice';
import { Dialog } from '@/ui/Dialog';
import { Form } from '@/ui/Form';
import { Notice } from '@/ui/Notice';
import { Loaded } from '@/ui/States';
import { BuiltFolder } from './BuiltFolder';
import { PublishedAddress } from './PublishedAddress';
import { SnapshotContents } from './SnapshotContents';
import { ExpiryField, expiryOf } from './LinkExpiry';
import { PublishFolder } from './PublishFolder';

const LOCAL = /^http:\/\/(\w+\.localhost|localhost|127\.0\.0\.1)[:/]/;

interface Props {
  what: Publishable;
  /** For a site, whose folder can be chosen here. */
  project?: Project;
  onClose: () => void;
}

export function PublishDialog({ what, project, onClose }: Props) {
  const [picking, setPicking] = useState(false);
  const [published, setPublished] = useState<Publication>();
  const noun = project ? 'site' : what.chat ? 'chat' : 'file';
  return (
    <Dialog title={published ? 'Published' : `Publish this ${noun}`} onClose={onClose}>
      {published ? (
        <Done publication={published} onClose={onClose} />
      ) : project && picking ? (
        <PublishFolder project={project} onDone={() => setPicking(false)} />
      ) : (
        <div className="space-y-4">
          {project && (
            <div className="flex items-center justify-between gap-4">
              <p className="min-w-0 wrap-anywhere">
                <span className="mr-2 font-medium">Folder</span>
                {project.publish ? (
                  <code className="text-xs">/{project.publish}</code>
                ) : (
                  'All of the project'
                )}
              </p>
              <Button onClick={() => setPicking(true)}>Change folder</Button>
            </div>
          )}
          <Review what={what} project={project} onPublished={setPublished} onClose={onClose} />
        </div>
      )}
    </Dialog>
  );
}

interface ReviewProps {
  project?: Project;
  onPublished: (publication: Publication) => void;
  onClose: () => void;
}

/** Each time that it is drawn anew, it takes a snapshot of its own. */
function Review({ what, ...rest }: ReviewProps & { what: Publishable }) {
  const [attempt, setAttempt] = useState(0);
  const snapshot = useQuery(snapshotQuery(what, `${useId()}.${attempt}`));
  const id = snapshot.data?.id;
  useEffect(() => (id ? () => discardSnapshot(id) : undefined), [id]);
  return (
    <Loaded query={snapshot}>
      {(taken) => (
        <Send key={id} snapshot={taken} retake={() => setAttempt(attempt + 1)} {...rest} />
      )}
    </Loaded>
  );
}

function Send(props: ReviewProps & { snapshot: Snapshot; retake: () => void }) {
  const { snapshot, project, retake, onPublished, onClose } = props;
  const { source, description, model } = snapshot;
  const me = useMe();
  const site = useQuery(publishConfigQuery).data?.baseUrl;
  const [to, setTo] = useState<Publication['target']>('link');
  const link = useInfiniteQuery(publicationsQuery(source.subject)).data?.find(
    (it) =>
      it.target === 'link' &&
      it.userId === me.id &&
      !it.expired &&
      it.source.subject === source.subject &&
      it.source.file === source.file,
  );
  const send = useMutation({
    mutationFn: (expiry: string) => sendSnapshot(snapshot.id, { to, expiresAt: expiryOf(expiry) }),
    onSuccess: onPublished,
  });
  const told = [description, model].filter(Boolean).map((text) => `“${text}”`);
  if (isNotFound(send.error)) {
    return (
      <Notice tone="bad" action={<Button onClick={retake}>Look again</Button>}>
        {send.error?.message}
      </Notice>
    );
  }
  return (
    <Form
      action="Publish"
      state={send}
      onCancel={onClose}
      onSubmit={(field) => send.mutate(field('expiry'))}
    >
      <SnapshotContents snapshot={snapshot} />
      {project && <BuiltFolder project={project} files={snapshot.files} onChanged={retake} />}
      {site && (
        <Choice
          label="Where to"
          options={[
            { value: 'link', label: 'A link on this server' },
            { value: 'remote', label: new URL(site).host },
          ]}
          value={to}
          onChange={setTo}
          className="grid-cols-2 wrap-anywhere"
        />
      )}
      {to === 'link' && <ExpiryField present={link?.expiresAt} />}
      <p className="text-xs wrap-anywhere text-muted">
        {to === 'remote'
          ? `That site may list it for all to see, and it cannot be taken back from here.${told.length > 0 ? ` It is also told ${told.join(' and ')}.` : ''}`
          : link
            ? 'Your link stays the same, and shows this as a new version.'
            : 'Anyone who has the link can see it. You can revoke it at any time.'}
      </p>
    </Form>
  );
}

function Done({ publication, onClose }: { publication: Publication; onClose: () => void }) {
  return (
    <div className="space-y-4">
      <div className="rounded-lg border bg-sunken py-1.5 pr-1.5 pl-3">
        <PublishedAddress url={publication.publishedUrl} />
      </div>
      {publication.target === 'link' && LOCAL.test(publication.publishedUrl) && (
        <Notice tone="info">
          This link opens only on the server’s machine. Set `public_url` to share it with others.
        </Notice>
      )}
      <div className="flex justify-end pt-1">
        <Button autoFocus look="primary" onClick={onClose}>
          Done
        </Button>
      </div>
    </div>
  );
}
