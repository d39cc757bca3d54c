import type { ComponentProps } from 'react';
import { BOX } from '@/ui/Field';

/** One line for a few words, which grows with them. */
export function CommentBox(props: ComponentProps<'textarea'>) {
  return (
    <textarea rows={1} {...props} className={`${BOX} field-sizing-content max-h-40 resize-none`} />
  );
}
