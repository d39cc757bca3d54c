import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import type { Action } from '@/api/actions';
import { hasProjects } from '@/api/parts';
import { Choice } from '@/ui/Choice';
import { Field, LongField, SelectField } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';
import { useRecipients } from './useRecipients';

const CONDITIONS = [
  { value: 'always', label: 'Always' },
  { value: 'file-exists', label: 'If a file exists' },
  { value: 'file-missing', label: 'If a file is missing' },
] as const;

interface Props {
  /** Absent for a new one. */
  action?: Action;
  onSave: (action: Action) => Promise<unknown>;
  onClose: () => void;
}

export function ActionDialog({ action, onSave, onClose }: Props) {
  const recipients = useRecipients();
  const [agent, setAgent] = useState(action?.agent ?? '');
  const [type, setType] = useState(action?.when.type ?? 'always');
  const save = useMutation({ mutationFn: (next: Action) => onSave(next), onSuccess: onClose });
  if (agent && !recipients.has(agent)) recipients.set(agent, agent);
  return (
    <FormDialog
      title={action ? 'Edit action' : 'New action'}
      action={action ? 'Save' : 'Add action'}
      state={save}
      onSubmit={(field) =>
        save.mutate({
          label: field('label'),
          prompt: field('prompt'),
          agent,
          when: type === 'always' ? { type } : { type, path: field('path') },
        })
      }
      onClose={onClose}
    >
      <Field
        label="Label"
        name="label"
        placeholder="The words on the button"
        defaultValue={action?.label}
      />
      <LongField
        label="Prompt"
        name="prompt"
        placeholder="What pressing it sends"
        defaultValue={action?.prompt}
      />
      <SelectField
        label="Send it to"
        required={false}
        options={[
          ['', 'The same chat'],
          ...[...recipients].map(([slug, name]) => [slug, `A new chat with ${name}`] as const),
        ]}
        hint={
          agent &&
          `It ${hasProjects() ? 'shares the project’s files, and ' : ''}sees nothing of this chat. Name the files to read in the prompt.`
        }
        value={agent}
        onChange={({ target }) => setAgent(target.value)}
      />
      <div className="space-y-1.5">
        <p className="font-medium">Show it</p>
        <Choice
          label="Show it"
          options={CONDITIONS}
          value={type}
          onChange={setType}
          className="sm:grid-cols-[auto_auto_auto]"
        />
      </div>
      {type !== 'always' && (
        <Field
          label="File"
          name="path"
          spellCheck={false}
          placeholder="PLAN.md"
          hint="Its path in the chat’s folder."
          defaultValue={action?.when.type === 'always' ? '' : action?.when.path}
        />
      )}
    </FormDialog>
  );
}
