import { useMutation } from '@tanstack/react-query';
import { Plus } from 'lucide-react';
import { useState } from 'react';
import { createAgent } from '@/api/agents';
import { useAgentChoices } from '@/shared/AgentPicker';
import { Button } from '@/ui/Button';
import { Field, LongField } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';
import { PickList } from '@/ui/PickList';
import { Loaded } from '@/ui/States';
import { usePopups } from '@/ui/usePopups';

const NEW = {
  id: 'new',
  label: 'New agent',
  detail: 'Make one for this step.',
  icon: <Plus className="text-muted" />,
};

interface Props {
  /** The ids of those that the step has already. */
  placed: string[];
  onPlace: (agent: string) => void;
}

export function PlaceAgent({ placed, onPlace }: Props) {
  const choices = useAgentChoices();
  const popups = usePopups();
  const [opener, setOpener] = useState<HTMLElement>();
  const [making, setMaking] = useState(false);
  const close = () => setOpener(undefined);
  return (
    <>
      <Button
        changes
        look="quiet"
        icon={Plus}
        aria-haspopup="dialog"
        aria-expanded={!!opener}
        className="gap-2.5!"
        onClick={({ currentTarget }) => setOpener(opener ? undefined : currentTarget)}
      >
        Place an agent
      </Button>
      {opener && popups && (
        <popups.PickerPopup label="Place an agent" opener={opener} onClose={close}>
          <Loaded query={choices}>
            {(agents) => (
              <PickList
                label="Search agents"
                items={[NEW, ...agents.filter(({ id }) => !placed.includes(id))]}
                onPick={({ id }) => {
                  close();
                  if (id === NEW.id) setMaking(true);
                  else onPlace(id);
                }}
              />
            )}
          </Loaded>
        </popups.PickerPopup>
      )}
      {making && <NewAgent onMade={onPlace} onClose={() => setMaking(false)} />}
    </>
  );
}

function NewAgent({ onMade, onClose }: { onMade: (id: string) => void; onClose: () => void }) {
  const create = useMutation({
    mutationFn: createAgent,
    onSuccess({ id }) {
      onMade(id);
      onClose();
    },
  });
  return (
    <FormDialog
      title="New agent"
      action="Create and place"
      state={create}
      onSubmit={(field) =>
        create.mutate({
          name: field('name'),
          goal: field('goal'),
          guardrails: field('guardrails'),
        })
      }
      onClose={onClose}
    >
      <Field label="Name" name="name" />
      <LongField
        label="Goal"
        name="goal"
        hint="A step does nothing itself, so say here what the agent does, and what it hands on."
      />
      <LongField
        label="Guardrails"
        name="guardrails"
        optional
        rows={2}
        hint="Its model, playbook and skills are on its own page."
      />
    </FormDialog>
  );
}
