import { clsx } from 'clsx';
import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { IconButton } from './Button';

interface Props {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

interface ModalProps extends Props {
  className: string;
  /** A stray click beside it must not throw away what was typed. */
  holdsInput?: boolean;
}

/** Content above the page, which holds the focus for as long as it is mounted. */
export function Modal({ title, onClose, className, holdsInput, children }: ModalProps) {
  const [opener] = useState(document.activeElement);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-50 bg-scrim" />
        <Radix.Content
          aria-describedby={undefined}
          className={clsx('fixed z-50 outline-none', className)}
          onInteractOutside={(event) => {
            if (holdsInput) event.preventDefault();
          }}
          onCloseAutoFocus={() => {
            // Unless a new page has taken the focus meanwhile.
            const unclaimed = document.activeElement === document.body;
            if (unclaimed && opener instanceof HTMLElement) opener.focus();
          }}
        >
          <Radix.Title className="sr-only">{title}</Radix.Title>
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export const CENTRED =
  'floating inset-x-3 top-[min(12dvh,7rem)] mx-auto max-h-[84dvh] max-w-lg animate-rise overflow-y-auto';

export function Dialog({ title, onClose, children }: Props) {
  return (
    <Modal title={title} onClose={onClose} holdsInput className={clsx(CENTRED, 'p-5')}>
      <p aria-hidden className="mb-4 text-base font-semibold">
        {title}
      </p>
      {children}
      <IconButton icon={X} label="Close" onClick={onClose} className="absolute top-4 right-4" />
    </Modal>
  );
}
