import { useMutation, useQuery } from '@tanstack/react-query';
import { AudioLines, Clapperboard, Image, Mic } from 'lucide-react';
import { useState } from 'react';
import { type MediaModels as Models, mediaModelsQuery, saveMediaModels } from '@/api/media';
import { providersQuery } from '@/api/providers';
import { useRole } from '@/api/session';
import { useAction } from '@/shared/useAction';
import { Button } from '@/ui/Button';
import { Field } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';

const USES = [
  {
    id: 'pictures',
    title: 'Pictures',
    icon: Image,
    unit: 'a picture',
    example: 'gemini/gemini-3.1-flash-image',
    off: 'Agents cannot make or edit pictures.',
    sent: 'prompts, and the pictures to edit',
  },
  {
    id: 'video',
    title: 'Video',
    icon: Clapperboard,
    unit: 'a second',
    example: 'gemini/gemini-omni-1.1-flash',
    off: 'Agents cannot make videos.',
    sent: 'prompts, and the pictures to start from',
  },
  {
    id: 'listening',
    title: 'Listening',
    icon: Mic,
    unit: 'a minute',
    example: 'local/whisper-small',
    off: 'Voice mode needs it to hear you.',
    sent: 'recordings of what people say in voice mode',
  },
  {
    id: 'speaking',
    title: 'Speaking',
    icon: AudioLines,
    unit: '1,000 characters',
    example: 'local/piper',
    off: 'Voice mode needs it to answer aloud.',
    sent: 'the answers that are read aloud',
  },
] as const;

const EITHER = new Intl.ListFormat('en', { type: 'disjunction' });

type Use = (typeof USES)[number];

export function MediaModels() {
  const query = useQuery(mediaModelsQuery);
  const isAdmin = useRole('admin');
  const [editing, setEditing] = useState<Use>();
  const save = useAction(saveMediaModels);
  return (
    <Section
      title="Media and voice"
      lead={`The models that make pictures and videos, and that listen and speak in voice mode.${isAdmin ? '' : ' An admin chooses them.'}`}
    >
      <Loaded query={query}>
        {(models) => (
          <>
            <Card>
              {USES.map((use) => (
                <CardRow
                  key={use.id}
                  icon={<use.icon className="text-muted" />}
                  title={use.title}
                  detail={detail(use, models)}
                >
                  {isAdmin && (
                    <div role="group" aria-label={use.title} className="flex gap-2">
                      {models[use.id] && (
                        <Button
                          look="quiet"
                          onClick={() => save.mutate({ ...models, [use.id]: null })}
                        >
                          Turn off
                        </Button>
                      )}
                      <Button onClick={() => setEditing(use)}>
                        {models[use.id] ? 'Change' : 'Choose'}
                      </Button>
                    </div>
                  )}
                </CardRow>
              ))}
            </Card>
            {editing && (
              <Choose use={editing} models={models} onClose={() => setEditing(undefined)} />
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function detail({ id, unit, off }: Use, models: Models) {
  const chosen = models[id];
  if (!chosen) return `Off. ${off}`;
  const price = chosen.usd != null && `$${chosen.usd} for ${unit}`;
  return [chosen.model, id === 'speaking' && models.voice, price].filter(Boolean).join(' · ');
}

function Choose({ use, models, onClose }: { use: Use; models: Models; onClose: () => void }) {
  const providers = useQuery(providersQuery).data?.map(({ name }) => name);
  const save = useMutation({ mutationFn: saveMediaModels, onSuccess: onClose });
  const chosen = models[use.id];
  return (
    <FormDialog
      title={`Model for ${use.id}`}
      action="Save"
      state={save}
      onSubmit={(field) =>
        save.mutate({
          ...models,
          [use.id]: { model: field('model'), usd: field('usd') ? Number(field('usd')) : null },
          voice: use.id === 'speaking' ? field('voice') : models.voice,
        })
      }
      onClose={onClose}
    >
      <Field
        label="Model"
        name="model"
        defaultValue={chosen?.model}
        placeholder={use.example}
        hint={`As provider/name${providers?.length ? `, on ${EITHER.format(providers)}` : ''}. The provider is sent ${use.sent}.`}
      />
      {use.id === 'speaking' && (
        <Field
          label="Default voice"
          name="voice"
          optional
          defaultValue={models.voice}
          placeholder="alloy"
          hint="For agents that have no voice of their own."
        />
      )}
      <Field
        label={`US dollars for ${use.unit}`}
        name="usd"
        type="number"
        min={0}
        step="any"
        optional
        defaultValue={chosen?.usd ?? ''}
        hint="A local model is free. Any other needs its price under a budget in money, and in unattended runs."
      />
    </FormDialog>
  );
}
