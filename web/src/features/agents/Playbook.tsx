import { useMutation, useQuery } from '@tanstack/react-query';
import { Check, ListOrdered, Plus } from 'lucide-react';
import { useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { hasCode, queryClient } from '@/api/client';
import { playbookQuery, savePlaybook } from '@/api/playbooks';
import type { Agent, Schemas } from '@/api/types';
import { withFields } from '@/lib/form';
import { useStored } from '@/lib/stored';
import { StaleDialog } from '@/shared/StaleDialog';
import { offerUndo } from '@/shared/undo';
import { useAction } from '@/shared/useAction';
import { Button } from '@/ui/Button';
import { Notice } from '@/ui/Notice';
import { Settable } from '@/ui/ReadOnly';
import { Section } from '@/ui/Section';
import { Empty, Loaded } from '@/ui/States';
import { type Draft, draftOf, type KeyedStage, withKeys, withoutKeys } from './playbookDraft';
import { PlaybookStage } from './PlaybookStage';

export function Playbook({ agent }: { agent: Agent }) {
  const query = useQuery(playbookQuery(agent.id));
  return (
    <Section
      title="Playbook"
      lead="The stages of this agent’s recurring job. It fits them to each request, and its chats show how far it has got."
    >
      <Loaded query={query}>
        {(saved) => <Editor key={agent.id} agent={agent.id} saved={saved} />}
      </Loaded>
    </Section>
  );
}

function Editor({ agent, saved }: { agent: string; saved: Schemas['Playbook'] }) {
  const kept = draftOf(agent);
  const draft = useStored(kept);
  const stages = draft?.stages ?? withKeys(saved.stages);
  const form = useRef<HTMLFormElement>(null);
  const [moved, setMoved] = useState('');

  const save = useMutation({
    mutationFn: (sent: Draft) => savePlaybook(agent, { ...sent, stages: withoutKeys(sent.stages) }),
    onSuccess({ version }, sent) {
      const typed = kept.get();
      kept.set(typed && typed.stages !== sent.stages ? { ...typed, version } : null);
    },
  });
  const discard = useAction(async () => {
    await queryClient.query(playbookQuery(agent));
    kept.set(null);
    save.reset();
    offerUndo('Discarded your changes', () => kept.set(draft));
  });

  const edit = (next: KeyedStage[]) =>
    kept.set({ stages: next, version: draft?.version ?? saved.version });
  /** Draws an edit at once, so that the focus can go to the title at `index`, or else to Add. */
  function editAndFocus(next: KeyedStage[], index: number) {
    flushSync(() => edit(next));
    form.current?.querySelectorAll<HTMLElement>('li input, [name=add]')[index]?.focus();
  }
  function add() {
    const key = Math.max(-1, ...stages.map((stage) => stage.key)) + 1;
    editAndFocus([...stages, { key, title: '', why: '', how: '', success: '' }], stages.length);
  }

  const addButton = (
    <Button changes name="add" icon={Plus} onClick={add}>
      Add a stage
    </Button>
  );
  const stale = hasCode(save.error, 'stale');
  return (
    <form ref={form} className="space-y-3" onSubmit={withFields(() => draft && save.mutate(draft))}>
      {stages.length === 0 ? (
        <Empty icon={ListOrdered} title="No playbook" action={addButton}>
          Each stage says why it is there, how to go about it, and what counts as success.
        </Empty>
      ) : (
        <Settable>
          <ol className="space-y-3">
            {stages.map((stage, index) => (
              <PlaybookStage
                key={stage.key}
                stage={stage}
                index={index}
                count={stages.length}
                onChange={(change) => edit(stages.with(index, { ...stage, ...change }))}
                onMove={(to) => {
                  edit(stages.toSpliced(index, 1).toSpliced(to, 0, stage));
                  setMoved(`${stage.title} is now stage ${to + 1} of ${stages.length}.`);
                }}
                onRemove={() => {
                  editAndFocus(stages.toSpliced(index, 1), index);
                  offerUndo(`Removed stage ${index + 1}`, () => edit(stages));
                }}
              />
            ))}
          </ol>
        </Settable>
      )}
      {save.error && !stale && <Notice tone="bad">{save.error.message}</Notice>}
      {(stages.length > 0 || draft) && (
        <div className="sticky bottom-0 flex flex-wrap items-center gap-2 border-t bg-surface py-2.5">
          {stages.length > 0 && addButton}
          <p role="status" className="ml-auto flex items-center gap-1 text-xs text-muted">
            {!draft && save.isSuccess && (
              <>
                <Check className="size-3.5 text-good" /> Saved
              </>
            )}
            {draft && (stages.length > 0 ? 'Not saved yet' : 'Saving removes the playbook')}
          </p>
          {draft && (
            <Button look="quiet" onClick={() => discard.mutate()}>
              Discard
            </Button>
          )}
          <Button changes type="submit" look="primary" disabled={!draft} busy={save.isPending}>
            Save
          </Button>
        </div>
      )}
      <p aria-live="polite" className="sr-only">
        {moved}
      </p>
      {stale && (
        <StaleDialog
          what="playbook"
          isLoading={discard.isPending}
          onLoad={() => discard.mutate()}
          onOverwrite={() => save.mutate({ stages })}
          onClose={save.reset}
        />
      )}
    </form>
  );
}
