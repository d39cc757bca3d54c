import { useMutation } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import { Copy, Pencil, Star, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { deleteAgent, duplicateAgent, updateAgent } from '@/api/agents';
import { hasProjects } from '@/api/parts';
import { restore } from '@/api/trash';
import type { Agent } from '@/api/types';
import { toAgent } from '@/shared/links';
import { offerUndo } from '@/shared/undo';
import { useAction } from '@/shared/useAction';
import { FormDialog } from '@/ui/FormDialog';
import { Menu } from '@/ui/Menu';
import { AgentDialog } from './AgentDialog';

export function AgentMenu({ agent, label }: { agent: Agent; label: string }) {
  const navigate = useNavigate();
  const [dialog, setDialog] = useState<'edit' | 'delete'>();
  const close = () => setDialog(undefined);
  const duplicate = useAction(async () => navigate(toAgent(await duplicateAgent(agent.id))));
  const pick = useAction(() => updateAgent(agent.id, { isDefault: true }));
  return (
    <>
      <Menu
        label={label}
        items={[
          { label: 'Edit', icon: Pencil, run: () => setDialog('edit') },
          { label: 'Duplicate', icon: Copy, run: duplicate.mutate },
          !agent.isDefault && { label: 'Use for new chats', icon: Star, run: pick.mutate },
          !agent.isFirst && { label: 'Delete', icon: Trash2, run: () => setDialog('delete') },
        ].filter((item) => item !== false)}
      />
      {dialog === 'edit' && <AgentDialog agent={agent} onClose={close} />}
      {dialog === 'delete' && <Delete agent={agent} onClose={close} />}
    </>
  );
}

function Delete({ agent: { id, name, home }, onClose }: { agent: Agent; onClose: () => void }) {
  const navigate = useNavigate();
  const remove = useMutation({
    mutationFn: () => deleteAgent(id),
    async onSuccess() {
      offerUndo(`Deleted “${name}”`, () => restore(id));
      await navigate({ to: '/agents' });
    },
  });
  return (
    <FormDialog
      title={`Delete ${name}?`}
      danger
      action="Delete agent"
      state={remove}
      onSubmit={() => remove.mutate()}
      onClose={onClose}
    >
      <p>
        It goes to the trash{home === 'folder' && ' with its home'}, where you can restore it for 30
        days. {home === 'drive' && 'The drive stays as it is. '}Its chats stay readable
        {hasProjects() &&
          ', the projects that it is linked to become blank slates, and the steps where it is placed cannot run'}
        .
      </p>
    </FormDialog>
  );
}
