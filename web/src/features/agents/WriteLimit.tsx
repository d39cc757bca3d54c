import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { updateAgent } from '@/api/agents';
import type { Agent } from '@/api/types';
import { Button } from '@/ui/Button';
import { LongField } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';
import { Options } from '@/ui/Options';
import { CardRow } from '@/ui/Section';

const NONE = 'It changes whatever is allowed where it works.';

const OPTIONS = [
  { value: 'off', label: 'No limit', detail: NONE },
  {
    value: 'on',
    label: 'Only some files',
    detail: 'It has no shell, and no other tool that changes anything.',
  },
] as const;

export function WriteLimitRow({ agent }: { agent: Agent }) {
  const [editing, setEditing] = useState(false);
  const { on, paths } = agent.writeLimit;
  const what = paths.length > 0 ? `only ${paths.join(', ')}` : 'no file';
  return (
    <CardRow
      title="Write limit"
      detail={on ? `It can change ${what}, wherever it works.` : `None. ${NONE}`}
    >
      <Button changes aria-label="Change the write limit" onClick={() => setEditing(true)}>
        Change
      </Button>
      {editing && <WriteLimitDialog agent={agent} onClose={() => setEditing(false)} />}
    </CardRow>
  );
}

function WriteLimitDialog({ agent, onClose }: { agent: Agent; onClose: () => void }) {
  const [on, setOn] = useState(agent.writeLimit.on);
  const [typed, setTyped] = useState(agent.writeLimit.paths.join('\n'));
  const save = useMutation({
    mutationFn() {
      const paths = on ? typed.split('\n').filter((line) => line.trim()) : agent.writeLimit.paths;
      return updateAgent(agent.id, { writeLimit: { on, paths } });
    },
    onSuccess: onClose,
  });
  return (
    <FormDialog
      title="Write limit"
      action="Save"
      state={save}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <Options
        label="What it can change"
        options={OPTIONS}
        value={on ? 'on' : 'off'}
        onChange={(value) => setOn(value === 'on')}
      />
      {on && (
        <LongField
          label="Paths"
          optional
          spellCheck={false}
          placeholder={'PLAN.md\ndocs/'}
          hint="One to a line, in the chat’s folder. A folder ends in /. With none, it only reads."
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
      )}
    </FormDialog>
  );
}
