import { toast } from 'sonner';
import { showError } from './useAction';

/** Says what was done, and offers to take it back. */
export function offerUndo(done: string, undo: () => unknown) {
  toast(done, {
    action: { label: 'Undo', onClick: () => void Promise.resolve(undo()).catch(showError) },
  });
}
