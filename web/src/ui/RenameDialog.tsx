import { useMutation } from '@tanstack/react-query';
import { Field } from './Field';
import { FormDialog } from './FormDialog';

interface Props {
  title: string;
  label: string;
  name: string;
  rename: (name: string) => Promise<unknown>;
  onClose: () => void;
}

export function RenameDialog({ title, label, name, rename, onClose }: Props) {
  const save = useMutation({ mutationFn: (typed: string) => rename(typed), onSuccess: onClose });
  return (
    <FormDialog
      title={title}
      action="Rename"
      state={save}
      onSubmit={(field) => save.mutate(field('name'))}
      onClose={onClose}
    >
      <Field label={label} name="name" defaultValue={name} />
    </FormDialog>
  );
}
