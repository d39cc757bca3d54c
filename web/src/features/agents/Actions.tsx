import { ArrowUp, MousePointerClick, Pencil, Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import type { Action } from '@/api/actions';
import { updateAgent } from '@/api/agents';
import type { Agent } from '@/api/types';
import { offerUndo } from '@/shared/undo';
import { useAction } from '@/shared/useAction';
import { Button } from '@/ui/Button';
import { Menu } from '@/ui/Menu';
import { Card, CardRow, Section } from '@/ui/Section';
import { Empty } from '@/ui/States';
import { ActionDialog } from './ActionDialog';
import { useRecipients } from './useRecipients';

export function Actions({ agent: { id, actions } }: { agent: Agent }) {
  const [editing, setEditing] = useState<{ action?: Action }>();
  const save = (next: Action[]) => updateAgent(id, { actions: next });
  const reorder = useAction(save, id);
  const remove = useAction(async (action: Action) => {
    await save(actions.filter((other) => other !== action));
    offerUndo(`Removed “${action.label}”`, () => save(actions));
  }, id);
  const moveUp = (action: Action, from: number) => ({
    label: 'Move up',
    icon: ArrowUp,
    run: () => reorder.mutate(actions.toSpliced(from, 1).toSpliced(from - 1, 0, action)),
  });
  function put(action: Action) {
    // By its label, as others may have changed the list meanwhile.
    const at = actions.findIndex(({ label }) => label === editing?.action?.label);
    return save(at < 0 ? [...actions, action] : actions.with(at, action));
  }

  const add = (
    <Button changes icon={Plus} onClick={() => setEditing({})}>
      New action
    </Button>
  );
  return (
    <Section
      title="Actions"
      lead="Buttons in this agent’s chats. Each sends a prompt, to the same chat or to another agent."
      action={actions.length > 0 && add}
    >
      {actions.length === 0 ? (
        <Empty icon={MousePointerClick} title="No actions" action={add}>
          Make a button of what you often ask for, or of the step that comes next.
        </Empty>
      ) : (
        <Card>
          {actions.map((action, index) => (
            <CardRow key={action.label} title={action.label} detail={<Detail action={action} />}>
              <Menu
                label={`Options for ${action.label}`}
                items={[
                  { label: 'Edit', icon: Pencil, run: () => setEditing({ action }) },
                  ...(index > 0 ? [moveUp(action, index)] : []),
                  { label: 'Remove', icon: Trash2, run: () => remove.mutate(action) },
                ]}
              />
            </CardRow>
          ))}
        </Card>
      )}
      {editing && (
        <ActionDialog action={editing.action} onSave={put} onClose={() => setEditing(undefined)} />
      )}
    </Section>
  );
}

function Detail({ action: { prompt, agent, when } }: { action: Action }) {
  const recipients = useRecipients();
  const state = when.type === 'file-exists' ? 'exists' : 'is missing';
  return (
    <>
      <p className="line-clamp-2">{prompt}</p>
      <p className="mt-1 text-xs">
        {when.type === 'always' ? 'Always shown' : `Shown while ${when.path} ${state}`}
        {agent && ` · Starts a new chat with ${recipients.get(agent) ?? agent}`}
      </p>
    </>
  );
}
