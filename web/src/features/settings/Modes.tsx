import { useMutation, useQuery } from '@tanstack/react-query';
import { Copy, Pencil, Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { deleteMode, modesQuery, saveMode } from '@/api/modes';
import type { Mode } from '@/api/types';
import { ModelField } from '@/shared/ModelField';
import { NO_SWITCHES } from '@/shared/switches';
import { ToolsField } from '@/shared/Tools';
import { Badge } from '@/ui/Badge';
import { Button, IconButton } from '@/ui/Button';
import { Field, LongField } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';

export function Modes() {
  const query = useQuery(modesQuery);
  const [editing, setEditing] = useState<Partial<Mode>>();
  const [removing, setRemoving] = useState<Mode>();
  return (
    <Section
      title="Modes"
      lead="A mode is a way of working: a prompt, tools and a model. A chat picks one before its first message."
      action={
        <Button icon={Plus} onClick={() => setEditing({})}>
          New mode
        </Button>
      }
    >
      <Loaded query={query}>
        {(modes) => (
          <Card>
            {modes.map((mode) => (
              <CardRow
                key={mode.id}
                title={
                  <>
                    <span className="mr-2">{mode.name}</span>
                    {mode.builtIn && <Badge>Built in</Badge>}
                  </>
                }
                detail={mode.description}
              >
                <div className="flex gap-0.5">
                  {!mode.builtIn && (
                    <>
                      <IconButton
                        icon={Pencil}
                        label={`Edit ${mode.name}`}
                        onClick={() => setEditing(mode)}
                      />
                      <IconButton
                        icon={Trash2}
                        label={`Delete ${mode.name}`}
                        onClick={() => setRemoving(mode)}
                      />
                    </>
                  )}
                  <IconButton
                    icon={Copy}
                    label={`Duplicate ${mode.name}`}
                    onClick={() =>
                      setEditing({ ...mode, id: undefined, name: `${mode.name} copy` })
                    }
                  />
                </div>
              </CardRow>
            ))}
          </Card>
        )}
      </Loaded>
      {editing && <Edit mode={editing} onClose={() => setEditing(undefined)} />}
      {removing && <Remove mode={removing} onClose={() => setRemoving(undefined)} />}
    </Section>
  );
}

/** A mode with no id is saved as a new one. */
function Edit({ mode, onClose }: { mode: Partial<Mode>; onClose: () => void }) {
  const [model, setModel] = useState(mode.model ?? '');
  const [tools, setTools] = useState(mode.tools ?? NO_SWITCHES);
  const save = useMutation({
    mutationFn: (about: Record<'name' | 'description' | 'prompt', string>) =>
      saveMode(mode.id, { ...about, model, tools }),
    onSuccess: onClose,
  });
  return (
    <FormDialog
      title={mode.id ? 'Edit mode' : 'New mode'}
      action={mode.id ? 'Save' : 'Create mode'}
      state={save}
      onSubmit={(field) =>
        save.mutate({
          name: field('name'),
          description: field('description'),
          prompt: field('prompt'),
        })
      }
      onClose={onClose}
    >
      <Field label="Name" name="name" defaultValue={mode.name} />
      <Field label="Description" name="description" optional defaultValue={mode.description} />
      <LongField
        label="Prompt"
        name="prompt"
        optional
        placeholder="How should the agent work in this mode?"
        defaultValue={mode.prompt}
      />
      <ModelField value={model} onChange={setModel} />
      <ToolsField layer="mode" value={tools} onChange={setTools} />
    </FormDialog>
  );
}

function Remove({ mode, onClose }: { mode: Mode; onClose: () => void }) {
  const remove = useMutation({ mutationFn: () => deleteMode(mode.id), onSuccess: onClose });
  return (
    <FormDialog
      title={`Delete ${mode.name}?`}
      danger
      action="Delete mode"
      state={remove}
      onSubmit={() => remove.mutate()}
      onClose={onClose}
    >
      <p>New chats can no longer pick it. Chats that have it keep it.</p>
    </FormDialog>
  );
}
