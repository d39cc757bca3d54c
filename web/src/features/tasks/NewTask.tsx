import { useMutation } from '@tanstack/react-query';
import { startTask } from '@/api/tasks';
import type { Project } from '@/api/types';
import { stored, useStored } from '@/lib/stored';
import { Field, LongField } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';

/** The request outlasts the dialog, until it has been sent. */
export function NewTask({ project, onClose }: { project: Project; onClose: () => void }) {
  const draft = stored(`request.${project.id}`, '');
  const text = useStored(draft);
  const start = useMutation({
    mutationFn: (title: string) => startTask(project.id, { text, title: title || undefined }),
    onSuccess() {
      draft.set('');
      onClose();
    },
  });
  return (
    <FormDialog
      title="New task"
      action="Start"
      state={start}
      onSubmit={(field) => start.mutate(field('title'))}
      onClose={onClose}
    >
      <LongField
        label="Request"
        hint="Every step is given it, with what the step before came up with."
        rows={6}
        value={text}
        onChange={({ target }) => draft.set(target.value)}
        onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
          if (key === 'Enter' && (ctrlKey || metaKey) && !start.isPending)
            currentTarget.form?.requestSubmit();
        }}
      />
      <Field optional label="Title" name="title" placeholder="The start of the request" />
    </FormDialog>
  );
}
