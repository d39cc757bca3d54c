import { useMutation } from '@tanstack/react-query';
import { type FocusEvent, useRef } from 'react';
import { nameOf } from '@/lib/paths';
import { Field } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';

interface Props {
  title: string;
  action: string;
  /** What the field starts with. */
  path: string;
  submit: (path: string) => Promise<void>;
  onClose: () => void;
}

export function PathDialog({ title, action, path, submit, onClose }: Props) {
  const done = useMutation({
    async mutationFn(typed: string) {
      const names = typed.split('/').filter((name) => name && name !== '.');
      if (typed.endsWith('/')) throw new Error('Type a name after the last slash.');
      if (names.includes('..')) throw new Error('Type the path from the top folder, without `..`.');
      await submit(names.join('/'));
    },
    onSuccess: onClose,
  });

  // At first the name is selected, without its folder and extension.
  const isNew = useRef(true);
  function selectName({ target }: FocusEvent<HTMLInputElement>) {
    if (!isNew.current) return;
    isNew.current = false;
    const start = path.length - nameOf(path).length;
    const dot = path.lastIndexOf('.');
    target.setSelectionRange(start, dot > start ? dot : path.length);
  }

  return (
    <FormDialog
      title={title}
      action={action}
      state={done}
      onSubmit={(field) => done.mutate(field('path'))}
      onClose={onClose}
    >
      <Field
        label="Path"
        name="path"
        hint="From the top folder, as in docs/plan.md. Folders on the way are made."
        defaultValue={path}
        autoFocus
        autoCapitalize="off"
        spellCheck={false}
        onFocus={selectName}
      />
    </FormDialog>
  );
}
