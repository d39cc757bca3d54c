import type { ReactNode } from 'react';
import { withFields } from '@/lib/form';
import { Button } from './Button';
import { Notice } from './Notice';

interface Props {
  /** The submit button's words. */
  action: string;
  state: { isPending: boolean; error: Error | null };
  onSubmit: (field: (name: string) => string) => void;
  /** With it the form ends in Cancel and the action. Without, the action takes the full width. */
  onCancel?: () => void;
  danger?: boolean;
  children: ReactNode;
}

/** Fields, the reason why they were refused, and a button. What was typed stays on a refusal. */
export function Form({ action, state, onSubmit, onCancel, danger, children }: Props) {
  return (
    <form className="space-y-4" onSubmit={withFields(onSubmit)}>
      {children}
      {state.error && <Notice tone="bad">{state.error.message}</Notice>}
      <div className="flex justify-end gap-2 pt-1">
        {onCancel && <Button onClick={onCancel}>Cancel</Button>}
        <Button
          type="submit"
          look={danger ? 'danger' : 'primary'}
          busy={state.isPending}
          className={onCancel ? undefined : 'h-9 grow'}
        >
          {action}
        </Button>
      </div>
    </form>
  );
}
