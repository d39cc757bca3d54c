import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { changeRoutine, createRoutine, type Routine } from '@/api/routines';
import type { Layer } from '@/api/tools';
import { Field, LongField } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';
import { ScheduleField } from './ScheduleField';
import { NO_SWITCHES } from './switches';
import { defaultTiming } from './timing';
import { ToolsField } from './Tools';

interface Props {
  folder: string;
  /** That of its project or home. Without it, the routine's tools stay as they are. */
  layer?: Layer;
  /** With none, it makes one. */
  routine?: Routine;
  onClose: () => void;
}

export function RoutineDialog({ folder, layer, routine, onClose }: Props) {
  const [timing, setTiming] = useState(routine?.timing ?? defaultTiming);
  const [tools, setTools] = useState(routine?.target.tools ?? NO_SWITCHES);
  const isProposed = !!routine?.target.proposedIn;
  const save = useMutation({
    mutationFn(texts: { name: string; prompt: string }) {
      const fields = { ...texts, timing, tools };
      if (!routine) return createRoutine(folder, fields);
      return changeRoutine(routine.id, { ...fields, isOn: isProposed || undefined });
    },
    onSuccess: onClose,
  });
  return (
    <FormDialog
      title={routine ? 'Edit routine' : 'New routine'}
      action={isProposed ? 'Save and accept' : routine ? 'Save' : 'Create routine'}
      state={save}
      onSubmit={(field) => save.mutate({ name: field('name'), prompt: field('prompt') })}
      onClose={onClose}
    >
      <Field
        label="Name"
        name="name"
        defaultValue={routine?.target.name}
        placeholder="Morning summary"
      />
      <LongField
        label="Prompt"
        name="prompt"
        rows={3}
        defaultValue={routine?.target.prompt}
        hint="Each run starts a fresh chat, so say all that it needs to know."
      />
      <ScheduleField value={timing} onChange={setTiming} />
      {layer && <ToolsField layer="routine" base={layer} value={tools} onChange={setTools} />}
    </FormDialog>
  );
}
