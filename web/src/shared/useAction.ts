import { useMutation } from '@tanstack/react-query';
import { toast } from 'sonner';

export function showError(error: Error) {
  toast.error(error.message);
}

/**
 * A change that has no form to show its failure in, so a toast does.
 * Changes that name the same `queue` reach the server in the order in which they were made.
 */
export function useAction<Input = void>(
  action: (input: Input) => Promise<unknown>,
  queue?: string,
) {
  return useMutation({
    mutationFn: (input: Input) => action(input),
    onError: showError,
    scope: queue ? { id: queue } : undefined,
  });
}
