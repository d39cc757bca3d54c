import { useMutation } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import { useState } from 'react';
import { createAgent, updateAgent } from '@/api/agents';
import type { Agent } from '@/api/types';
import { toAgent } from '@/shared/links';
import { ModelField } from '@/shared/ModelField';
import { NO_SWITCHES } from '@/shared/switches';
import { ToolsField } from '@/shared/Tools';
import { Dialog } from '@/ui/Dialog';
import { Field, LongField } from '@/ui/Field';
import { Form } from '@/ui/Form';
import { HomeField } from './HomeField';
import { UseNotice } from './Use';

/** Edits `agent`, or makes a new one. */
export function AgentDialog({ agent, onClose }: { agent?: Agent; onClose: () => void }) {
  const navigate = useNavigate();
  const [model, setModel] = useState(agent?.model ?? '');
  const [home, setHome] = useState(agent?.home ?? 'folder');
  const [tools, setTools] = useState(NO_SWITCHES);
  const save = useMutation({
    async mutationFn(about: Record<'name' | 'avatar' | 'voice' | 'goal' | 'guardrails', string>) {
      if (agent) await updateAgent(agent.id, { ...about, model, home });
      else await navigate(toAgent(await createAgent({ ...about, model, home, tools })));
    },
    onSuccess: onClose,
  });
  return (
    <Dialog title={agent ? 'Edit agent' : 'New agent'} onClose={onClose}>
      {agent && (
        <div className="mb-4 empty:hidden">
          <UseNotice agent={agent} onCopied={onClose} />
        </div>
      )}
      <Form
        action={agent ? 'Save' : 'Create agent'}
        state={save}
        onCancel={onClose}
        onSubmit={(field) =>
          save.mutate({
            name: field('name'),
            avatar: field('avatar'),
            voice: field('voice'),
            goal: field('goal'),
            guardrails: field('guardrails'),
          })
        }
      >
        <div className="grid grid-cols-[1fr_7.5rem] gap-3">
          <Field label="Name" name="name" defaultValue={agent?.name} />
          <Field
            label="Avatar"
            name="avatar"
            optional
            placeholder="An emoji"
            defaultValue={agent?.avatar}
          />
        </div>
        <LongField
          label="Goal"
          name="goal"
          optional
          rows={3}
          placeholder="What is it for?"
          defaultValue={agent?.goal}
        />
        <LongField
          label="Guardrails"
          name="guardrails"
          optional
          rows={3}
          placeholder="What must it never do?"
          defaultValue={agent?.guardrails}
        />
        <HomeField present={agent?.home} value={home} onChange={setHome} />
        <ModelField value={model} onChange={setModel} />
        <Field
          label="Voice"
          name="voice"
          optional
          placeholder="The default voice"
          hint="For voice mode, as the model for speaking names it."
          defaultValue={agent?.voice}
        />
        {!agent && <ToolsField layer="agent" value={tools} onChange={setTools} />}
      </Form>
    </Dialog>
  );
}
