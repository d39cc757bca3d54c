import { Button } from '@/ui/Button';
import { Dialog } from '@/ui/Dialog';

interface Props {
  /** Such as "playbook". */
  what: string;
  isLoading: boolean;
  onLoad: () => void;
  onOverwrite: () => void;
  onClose: () => void;
}

/** Follows a save that was refused because someone else's came first. */
export function StaleDialog({ what, isLoading, onLoad, onOverwrite, onClose }: Props) {
  return (
    <Dialog title={`The ${what} has changed`} onClose={onClose}>
      <p className="text-muted">
        Someone changed it after you began, so yours was not saved. If you load the new version,
        yours is discarded. If you save anyway, yours replaces it.
      </p>
      <div className="mt-5 flex flex-row-reverse flex-wrap gap-2">
        <Button look="primary" busy={isLoading} onClick={onLoad}>
          Load the new version
        </Button>
        <Button onClick={onOverwrite}>Save anyway</Button>
      </div>
    </Dialog>
  );
}
