import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { importProcess, type Process } from '@/api/process';
import { useFilePicker } from '@/lib/useFilePicker';
import { browserZone } from '@/shared/timing';
import { Button } from '@/ui/Button';
import { Dialog } from '@/ui/Dialog';
import { FormDialog } from '@/ui/FormDialog';
import { Notice } from '@/ui/Notice';
import { keptDraft } from './draft';

interface Source {
  file: File;
  timeZone?: string;
}

export type Importer = ReturnType<typeof useImport>;

/** Imports a file or a template, after asking if that replaces something. `parts` must be drawn. */
export function useImport(project: string, saved: Process, onDone: (notes: string[]) => void) {
  const [asking, setAsking] = useState<Source>();
  const close = () => setAsking(undefined);
  const send = useMutation({
    mutationFn: ({ file, timeZone }: Source) =>
      importProcess(project, file, { version: saved.version, timeZone }),
    onSuccess(notes) {
      keptDraft(project).set(null);
      onDone(notes);
    },
    onSettled: close,
  });
  function take(source: Source) {
    if (saved.steps.length > 0 || keptDraft(project).get()) setAsking(source);
    else send.mutate(source);
  }
  const picker = useFilePicker(([first]) => first && take({ file: first.file }));

  const parts = (
    <>
      {picker.inputs}
      {asking && (
        <FormDialog
          title="Replace the process?"
          action="Replace"
          state={send}
          onSubmit={() => send.mutate(asking)}
          onClose={close}
        >
          <p className="wrap-anywhere">
            “{asking.file.name}” takes the place of its steps and schedules. Your agents stay as
            they are, and tasks under way keep the steps that they started with. To keep the present
            process, export it first.
          </p>
        </FormDialog>
      )}
      {send.error && (
        <Dialog title="Nothing was imported" onClose={send.reset}>
          <Notice tone="bad">{send.error.message}</Notice>
          <div className="mt-5 flex justify-end">
            <Button look="primary" onClick={send.reset}>
              OK
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
  return {
    parts,
    isPending: send.isPending,
    pickFile: picker.pickFiles,
    takeTemplate: ({ name, text }: { name: string; text: string }) =>
      take({ file: new File([text], name), timeZone: browserZone() }),
  };
}
