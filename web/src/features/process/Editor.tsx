import { useMutation } from '@tanstack/react-query';
import { Check, Download, LayoutTemplate, Trash2, Upload } from 'lucide-react';
import { useState } from 'react';
import { hasCode, queryClient } from '@/api/client';
import { exportProcess, type Process, processQuery, saveProcess } from '@/api/process';
import type { Project } from '@/api/types';
import { download } from '@/lib/download';
import { useStored } from '@/lib/stored';
import { StaleDialog } from '@/shared/StaleDialog';
import { offerUndo } from '@/shared/undo';
import { useAction } from '@/shared/useAction';
import { Button } from '@/ui/Button';
import { Choice } from '@/ui/Choice';
import { Dialog } from '@/ui/Dialog';
import { Menu } from '@/ui/Menu';
import { Notice } from '@/ui/Notice';
import { Changing, Settable } from '@/ui/ReadOnly';
import { Section } from '@/ui/Section';
import { Templates } from './Beginning';
import { changeOf, type Draft, draftOf, keptDraft, takesTasks } from './draft';
import { Starts } from './Starts';
import { Steps } from './Steps';
import type { Importer } from './useImport';

const TYPES = [
  { value: 'workflow', label: 'Workflow' },
  { value: 'cycle', label: 'Cycle' },
] as const;

const LEADS = {
  workflow:
    'A task moves through the steps in order. Each starts from the request and from the results of the one before.',
  cycle:
    'Order means nothing and nothing waits. Each agent sweeps on its own schedule, and raises on a review step what needs a decision.',
};

interface Props {
  project: Project;
  saved: Process;
  importer: Importer;
}

export function Editor({ project, saved, importer }: Props) {
  const kept = keptDraft(project.id);
  const draft = useStored(kept);
  const shown = draft ?? draftOf(saved);
  const edit = (change: Partial<Draft>) => kept.set({ ...shown, ...change });

  const save = useMutation({
    mutationFn: (sent: Draft) => saveProcess(project.id, changeOf(sent)),
    onSuccess({ version }, sent) {
      const edited = kept.get();
      const hasGoneOn =
        edited && JSON.stringify(edited) !== JSON.stringify({ ...sent, version: edited.version });
      kept.set(hasGoneOn ? { ...edited, version } : null);
    },
  });
  const discard = useAction(async () => {
    await queryClient.query({ ...processQuery(project.id), staleTime: 0 });
    kept.set(null);
    save.reset();
    offerUndo('Discarded your changes', () => kept.set(draft));
  });

  const stale = hasCode(save.error, 'stale');
  return (
    <div>
      <div className="space-y-9 pb-6">
        <Section
          title="Process"
          action={
            <Actions
              project={project}
              saved={saved}
              importer={importer}
              onRemove={() => edit({ steps: [] })}
            />
          }
        >
          <Settable>
            <div className="space-y-3">
              <Choice
                label="Type"
                options={TYPES}
                value={shown.type}
                onChange={(type) => edit({ type })}
                className="max-w-64 grid-cols-2"
              />
              <p className="pb-2 text-muted">{LEADS[shown.type]}</p>
              <Steps
                project={project}
                saved={saved}
                draft={shown}
                onChange={(steps) => edit({ steps })}
              />
            </div>
          </Settable>
        </Section>
        {takesTasks(shown) && (
          <Starts
            project={project}
            isSaved={takesTasks(saved)}
            starts={shown.starts}
            onChange={(starts) => edit({ starts })}
          />
        )}
      </div>
      <Changing>
        <div className="sticky bottom-0 z-10 space-y-2.5 border-t bg-surface py-2.5">
          {draft && save.error && !stale && <Notice tone="bad">{save.error.message}</Notice>}
          <div className="flex items-center justify-end gap-2">
            <p role="status" className="flex items-center gap-1 text-xs text-muted">
              {!draft && save.isSuccess && (
                <>
                  <Check className="size-3.5 text-good" /> Saved
                </>
              )}
              {draft && consequence(saved, draft)}
            </p>
            {draft && (
              <Button look="quiet" onClick={() => discard.mutate()}>
                Discard
              </Button>
            )}
            <Button
              look="primary"
              disabled={!draft}
              busy={save.isPending}
              onClick={() => save.mutate(shown)}
            >
              Save
            </Button>
          </div>
        </div>
      </Changing>
      {stale && (
        <StaleDialog
          what="process"
          isLoading={discard.isPending}
          onLoad={() => discard.mutate()}
          onOverwrite={() => save.mutate({ ...shown, version: undefined })}
          onClose={save.reset}
        />
      )}
    </div>
  );
}

function consequence(saved: Process, draft: Draft): string {
  if (saved.steps.length === 0) return 'Not saved yet';
  if (draft.steps.length === 0) return 'Saving removes the process, with its schedules and webhook';
  if (draft.type === saved.type) return 'Not saved yet';
  return draft.type === 'cycle'
    ? 'Saving removes any scheduled starts and webhook'
    : 'Saving removes the sweeps’ schedules and history';
}

function Actions({ project, saved, importer, onRemove }: Props & { onRemove: () => void }) {
  const [choosing, setChoosing] = useState(false);
  const close = () => setChoosing(false);
  const exportFile = useAction(async () =>
    download(`${project.slug}-process.yaml`, new Blob([await exportProcess(project.id)])),
  );
  const exists = saved.steps.length > 0;
  return (
    <>
      <Menu
        label="Process actions"
        items={[
          exists && {
            label: 'Export as saved',
            icon: Download,
            run: exportFile.mutate,
            harmless: true,
          },
          { label: 'Import a file', icon: Upload, run: importer.pickFile },
          { label: 'Use a template', icon: LayoutTemplate, run: () => setChoosing(true) },
          exists && { label: 'Remove all steps', icon: Trash2, run: onRemove, apart: true },
        ].filter((item) => item !== false)}
      />
      {choosing && (
        <Dialog title="Use a template" onClose={close}>
          <Templates importer={importer} onPick={close} />
        </Dialog>
      )}
    </>
  );
}
