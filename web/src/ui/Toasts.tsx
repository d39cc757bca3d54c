import { Toaster } from 'sonner';

/** Long enough to read one and reach its button. */
const TOAST_MS = 8000;

export function Toasts() {
  return (
    <Toaster
      position="top-center"
      // Clear of a page's tabs: above them, or on a phone, where the header is full, below.
      offset={{ top: 10 }}
      mobileOffset={{ top: 96 }}
      duration={TOAST_MS}
      toastOptions={{
        unstyled: true,
        classNames: {
          toast:
            'floating pointer-events-auto flex w-full items-center gap-2.5 px-4 py-3 font-sans',
          content: 'min-w-0 grow wrap-anywhere',
          icon: 'shrink-0 text-bad',
          actionButton:
            'shrink-0 -my-1 -mr-2 rounded-md px-2 py-1 font-medium text-accent hover:bg-tint',
        },
      }}
    />
  );
}
