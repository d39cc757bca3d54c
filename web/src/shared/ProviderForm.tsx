import { useMutation, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { type Preset, presetsQuery, saveProvider } from '@/api/providers';
import type { Models } from '@/api/types';
import { Choice } from '@/ui/Choice';
import { Field } from '@/ui/Field';
import { Form } from '@/ui/Form';
import { Loaded } from '@/ui/States';

const CUSTOM: Preset = {
  name: '',
  label: 'OpenAI-compatible URL',
  wire: 'chat',
  baseUrl: '',
  needsKey: false,
};

interface Props {
  onSaved: (models: Models) => void;
  onCancel?: () => void;
}

export function ProviderForm(props: Props) {
  const query = useQuery(presetsQuery);
  const [chosen, setChosen] = useState<string>();
  return (
    <Loaded query={query}>
      {(known) => {
        const presets = [...known, CUSTOM];
        const preset = presets.find(({ name }) => name === chosen) ?? known[0] ?? CUSTOM;
        return (
          <div className="space-y-5">
            <Choice
              label="Provider"
              options={presets.map(({ name, label }) => ({ value: name, label }))}
              value={preset.name}
              onChange={setChosen}
              className="grid-cols-2 *:last:col-span-full sm:grid-cols-3"
            />
            {/* The key resets the fields, so one provider's secret is never sent to another. */}
            <PresetForm key={preset.name} preset={preset} {...props} />
          </div>
        );
      }}
    </Loaded>
  );
}

/** The key and address of one provider, which are tested before they are stored. */
export function PresetForm({ preset, onSaved, onCancel }: Props & { preset: Preset }) {
  const save = useMutation({
    mutationFn: ({ name, baseUrl, key }: Record<'name' | 'baseUrl' | 'key', string>) =>
      saveProvider(name, { wire: preset.wire, baseUrl, key: key || undefined }),
    onSuccess: onSaved,
  });
  return (
    <Form
      action="Test and save"
      state={save}
      onCancel={onCancel}
      onSubmit={(field) =>
        save.mutate({
          name: preset.name || field('name'),
          baseUrl: field('baseUrl'),
          key: field('key'),
        })
      }
    >
      {preset === CUSTOM && (
        <Field
          label="Name"
          name="name"
          placeholder="my-server"
          hint="Its models are called name/model."
        />
      )}
      <Field
        label="API key"
        name="key"
        type="password"
        optional={!preset.needsKey}
        hint="Stored encrypted. Agents never see it."
      />
      <Field
        label="Base URL"
        name="baseUrl"
        type="url"
        defaultValue={preset.baseUrl}
        placeholder="http://localhost:8000/v1"
      />
    </Form>
  );
}
