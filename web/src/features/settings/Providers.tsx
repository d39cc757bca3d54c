import { useMutation, useQuery } from '@tanstack/react-query';
import { Pencil, Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { deleteProvider, type Preset, providersQuery } from '@/api/providers';
import { PresetForm, ProviderForm } from '@/shared/ProviderForm';
import { Button, IconButton } from '@/ui/Button';
import { Dialog } from '@/ui/Dialog';
import { FormDialog } from '@/ui/FormDialog';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';

export function Providers() {
  const query = useQuery(providersQuery);
  const [adding, setAdding] = useState(false);
  const [removing, setRemoving] = useState<string>();
  const [editing, setEditing] = useState<Preset>();
  const close = () => {
    setAdding(false);
    setEditing(undefined);
  };
  return (
    <Section
      title="Providers"
      action={
        <Button icon={Plus} onClick={() => setAdding(true)}>
          Add provider
        </Button>
      }
    >
      <Loaded query={query}>
        {(providers) => (
          <Card>
            {providers.length === 0 && (
              <CardRow title="No providers" detail="Add one, so that chats have a model to use." />
            )}
            {providers.map(({ name, wire, baseUrl, hasKey, fromEnvironment }) => (
              <CardRow key={name} title={name} detail={baseUrl}>
                <span className="text-muted">
                  {fromEnvironment ? 'From the environment' : hasKey ? 'Key saved' : 'No key'}
                </span>
                {!fromEnvironment && (
                  <div className="flex gap-0.5">
                    <IconButton
                      icon={Pencil}
                      label={`Edit ${name}`}
                      onClick={() =>
                        setEditing({
                          name,
                          label: name,
                          wire,
                          baseUrl: baseUrl ?? '',
                          needsKey: hasKey,
                        })
                      }
                    />
                    <IconButton
                      icon={Trash2}
                      label={`Remove ${name}`}
                      onClick={() => setRemoving(name)}
                    />
                  </div>
                )}
              </CardRow>
            ))}
          </Card>
        )}
      </Loaded>
      {adding && (
        <Dialog title="Add a provider" onClose={close}>
          <ProviderForm onSaved={close} onCancel={close} />
        </Dialog>
      )}
      {editing && (
        <Dialog title={`New key or address for ${editing.name}`} onClose={close}>
          <PresetForm preset={editing} onSaved={close} onCancel={close} />
        </Dialog>
      )}
      {removing && <Remove name={removing} onClose={() => setRemoving(undefined)} />}
    </Section>
  );
}

function Remove({ name, onClose }: { name: string; onClose: () => void }) {
  const remove = useMutation({ mutationFn: () => deleteProvider(name), onSuccess: onClose });
  return (
    <FormDialog
      title={`Remove ${name}?`}
      action="Remove"
      state={remove}
      onSubmit={() => remove.mutate()}
      onClose={onClose}
    >
      <p className="text-muted">
        Its key is erased. Chats that use its models are kept, and need another model to go on.
      </p>
    </FormDialog>
  );
}
