import { useMutation, useQuery } from '@tanstack/react-query';
import { Pencil, Trash2 } from 'lucide-react';
import { useState } from 'react';
import type { Schemas } from '@/api/types';
import { deleteSearchProvider, saveSearchProvider, webSearchQuery } from '@/api/web-search';
import { Button, IconButton } from '@/ui/Button';
import { Choice } from '@/ui/Choice';
import { Dialog } from '@/ui/Dialog';
import { Field } from '@/ui/Field';
import { Form } from '@/ui/Form';
import { FormDialog } from '@/ui/FormDialog';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';

export function WebSearch() {
  const query = useQuery(webSearchQuery);
  const [doing, setDoing] = useState<'set-up' | 'remove'>();
  const close = () => setDoing(undefined);
  return (
    <Section title="Web search">
      <Loaded query={query}>
        {({ provider, presets }) => (
          <Card>
            {provider ? (
              <CardRow
                title={presets.find(({ service }) => service === provider.service)?.label}
                detail={provider.baseUrl}
              >
                <div className="flex gap-0.5">
                  <IconButton
                    icon={Pencil}
                    label="Change the search provider"
                    onClick={() => setDoing('set-up')}
                  />
                  <IconButton
                    icon={Trash2}
                    label="Remove the search provider"
                    onClick={() => setDoing('remove')}
                  />
                </div>
              </CardRow>
            ) : (
              <CardRow
                title="No search provider"
                detail="Agents can read a page by its address, but need a provider to search."
              >
                <Button onClick={() => setDoing('set-up')}>Set up search</Button>
              </CardRow>
            )}
            {doing === 'set-up' && <SetUp provider={provider} presets={presets} onClose={close} />}
            {doing === 'remove' && <Remove onClose={close} />}
          </Card>
        )}
      </Loaded>
    </Section>
  );
}

function SetUp({ provider, presets, onClose }: Schemas['WebSearch'] & { onClose: () => void }) {
  const [service, setService] = useState(provider?.service ?? 'brave');
  const save = useMutation({ mutationFn: saveSearchProvider, onSuccess: onClose });
  const preset = presets.find((preset) => preset.service === service);
  return (
    <Dialog title="Search provider" onClose={onClose}>
      <Choice
        label="Service"
        options={presets.map(({ service, label }) => ({ value: service, label }))}
        value={service}
        onChange={(chosen) => {
          setService(chosen);
          save.reset();
        }}
        className="mb-5 grid-cols-3"
      />
      {/* The key resets the fields, so one service's secret is never sent to another. */}
      <Form
        key={service}
        action="Test and save"
        state={save}
        onCancel={onClose}
        onSubmit={(field) => save.mutate({ service, baseUrl: field('baseUrl'), key: field('key') })}
      >
        {preset?.needsKey && (
          <Field
            label="API key"
            name="key"
            type="password"
            hint="Stored encrypted. Agents never see it."
          />
        )}
        <Field
          label="Base URL"
          name="baseUrl"
          type="url"
          defaultValue={(provider?.service === service ? provider : preset)?.baseUrl}
          placeholder="http://localhost:8888"
          hint="Agents’ queries go here, where their network setting allows it."
        />
      </Form>
    </Dialog>
  );
}

function Remove({ onClose }: { onClose: () => void }) {
  const remove = useMutation({ mutationFn: deleteSearchProvider, onSuccess: onClose });
  return (
    <FormDialog
      title="Remove the search provider?"
      action="Remove"
      state={remove}
      onSubmit={() => remove.mutate()}
      onClose={onClose}
    >
      <p className="text-muted">Its key is erased, and agents can no longer search the web.</p>
    </FormDialog>
  );
}
