import { useMutation } from '@tanstack/react-query';
import { Plus, X } from 'lucide-react';
import { use, useState } from 'react';
import { toast } from 'sonner';
import { type ProposalSettings, setProposalSettings } from '@/api/proposals';
import { withFields } from '@/lib/form';
import { Button, IconButton } from '@/ui/Button';
import { BOX, Field } from '@/ui/Field';
import { Notice } from '@/ui/Notice';
import { Options } from '@/ui/Options';
import { ReadOnly } from '@/ui/ReadOnly';
import { Section } from '@/ui/Section';

const LANDINGS = [
  {
    value: 'propose',
    label: 'A person decides',
    detail: 'They work on a private copy, and its proposal waits in the Inbox.',
  },
  {
    value: 'accept-if-checks-pass',
    label: 'Accept when the checks pass',
    detail: 'A conflict, a failed run or a review step still waits for a person.',
  },
  {
    value: 'in-place',
    label: 'Work in place',
    detail: 'They change the folder itself. Each run can be undone.',
  },
] as const;

export function Settings({ project, stored }: { project: string; stored: ProposalSettings }) {
  const [draft, setDraft] = useState<ProposalSettings>();
  const shown = draft ?? stored;
  const { checks, checkSeconds, unattended } = shown;
  const change = (fields: Partial<ProposalSettings>) => setDraft({ ...shown, ...fields });
  const save = useMutation({
    mutationFn: () => setProposalSettings(project, shown),
    onSuccess: () => {
      setDraft(undefined);
      toast('Settings saved');
    },
  });
  return (
    <form onSubmit={withFields(() => save.mutate())}>
      <fieldset disabled={use(ReadOnly)} className="min-w-0 space-y-9">
        <Section
          title="Checks"
          lead="Commands that are run on each proposal, inside the boundary. What they write is not kept."
        >
          {checks.map((command, index) => (
            <div key={index} className="flex items-center gap-2">
              <textarea
                aria-label={`Check ${index + 1}`}
                rows={1}
                placeholder="npm test"
                spellCheck={false}
                ref={(box) => {
                  if (draft && box && !box.dataset.seen && !command) box.focus();
                  if (box) box.dataset.seen = 'yes';
                }}
                value={command}
                onChange={({ target }) => change({ checks: checks.with(index, target.value) })}
                className={`${BOX} field-sizing-content resize-none font-mono text-xs/5`}
              />
              <IconButton
                changes
                icon={X}
                label={`Remove check ${index + 1}`}
                onClick={() => change({ checks: checks.toSpliced(index, 1) })}
              />
            </div>
          ))}
          <Button changes icon={Plus} onClick={() => change({ checks: [...checks, ''] })}>
            Add a check
          </Button>
          {checks.length > 0 && (
            <div className="max-w-56 pt-2">
              <Field
                label="Time limit of each, in seconds"
                type="number"
                min={1}
                max={3600}
                value={checkSeconds || ''}
                onChange={({ target }) => change({ checkSeconds: Number(target.value) })}
              />
            </div>
          )}
        </Section>
        <Section
          title="Unattended runs"
          lead="How the changes of tasks, sweeps and routines reach the folder."
        >
          <Options
            label="Unattended runs"
            options={LANDINGS}
            value={unattended}
            onChange={(value) => change({ unattended: value })}
          />
          {draft && save.error && <Notice tone="bad">{save.error.message}</Notice>}
          <div className="flex justify-end gap-2 pt-2">
            {draft && <Button onClick={() => setDraft(undefined)}>Cancel</Button>}
            <Button changes type="submit" look="primary" disabled={!draft} busy={save.isPending}>
              Save
            </Button>
          </div>
        </Section>
      </fieldset>
    </form>
  );
}
