import type { ComponentProps } from 'react';
import { Dialog } from './Dialog';
import { Form } from './Form';

type Props = ComponentProps<typeof Dialog> & Omit<ComponentProps<typeof Form>, 'onCancel'>;

/** A dialog that is one form, whose Cancel closes it. */
export function FormDialog({ title, onClose, ...form }: Props) {
  return (
    <Dialog title={title} onClose={onClose}>
      <Form {...form} onCancel={onClose} />
    </Dialog>
  );
}
