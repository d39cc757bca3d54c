import { useMutation, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { hasProjects } from '@/api/parts';
import { connectSite, disconnectSite, publishConfigQuery } from '@/api/publish';
import { Publications } from '@/shared/Publications';
import { Button } from '@/ui/Button';
import { Field } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';

export function Publishing() {
  const query = useQuery(publishConfigQuery);
  const [doing, setDoing] = useState<'connect' | 'disconnect'>();
  const close = () => setDoing(undefined);
  return (
    <>
      <Section title="Published" lead="All that has been published from this workspace.">
        <Publications
          hint={`Publish ${hasProjects() ? 'a site from its project, or ' : ''}a chat or a picture from its menu.`}
        />
      </Section>
      <Section title="Remote site">
        <Loaded query={query}>
          {({ baseUrl }) => (
            <Card>
              <CardRow
                title={baseUrl ?? 'No site is connected'}
                detail={
                  baseUrl
                    ? 'Only you publish there with this key.'
                    : 'Links on this server need none. Connect an llms.py site to publish there too.'
                }
              >
                <div className="flex gap-2">
                  <Button onClick={() => setDoing('connect')}>
                    {baseUrl ? 'Change' : 'Connect a site'}
                  </Button>
                  {baseUrl && <Button onClick={() => setDoing('disconnect')}>Disconnect</Button>}
                </div>
              </CardRow>
              {doing === 'connect' && <Connect present={baseUrl ?? ''} onClose={close} />}
              {doing === 'disconnect' && <Disconnect onClose={close} />}
            </Card>
          )}
        </Loaded>
      </Section>
    </>
  );
}

function Connect({ present, onClose }: { present: string; onClose: () => void }) {
  const save = useMutation({ mutationFn: connectSite, onSuccess: onClose });
  return (
    <FormDialog
      title="Connect an llms.py site"
      action="Connect"
      state={save}
      onSubmit={(field) => save.mutate({ baseUrl: field('baseUrl'), apiKey: field('apiKey') })}
      onClose={onClose}
    >
      <Field
        label="Address"
        name="baseUrl"
        inputMode="url"
        defaultValue={present}
        placeholder="https://ai.llmspy.org"
      />
      <Field
        label="API key"
        name="apiKey"
        type="password"
        hint="Stored encrypted. Agents never see it."
      />
    </FormDialog>
  );
}

function Disconnect({ onClose }: { onClose: () => void }) {
  const remove = useMutation({ mutationFn: disconnectSite, onSuccess: onClose });
  return (
    <FormDialog
      title="Disconnect this site?"
      action="Disconnect"
      state={remove}
      onSubmit={() => remove.mutate()}
      onClose={onClose}
    >
      <p className="text-muted">Your key is erased. What you have published stays there.</p>
    </FormDialog>
  );
}
