import { Pencil } from 'lucide-react';
import { useState } from 'react';
import { updateAgent } from '@/api/agents';
import { homeFolder } from '@/api/folders';
import { hasProjects } from '@/api/parts';
import type { Agent } from '@/api/types';
import { Avatar } from '@/shared/Avatar';
import { ChatList } from '@/shared/ChatList';
import { ModelPicker } from '@/shared/ModelPicker';
import { RightsRow } from '@/shared/RightsRow';
import { useAction } from '@/shared/useAction';
import { Badge } from '@/ui/Badge';
import { Button } from '@/ui/Button';
import { Settable } from '@/ui/ReadOnly';
import { Card, CardRow, Tile } from '@/ui/Section';
import { AgentDialog } from './AgentDialog';
import { HOMES } from './HomeField';
import { SetUp } from './SetUp';
import { LinkedProjects } from './Use';
import { WriteLimitRow } from './WriteLimit';

export function Overview({ agent }: { agent: Agent }) {
  const [editing, setEditing] = useState(false);
  const setModel = useAction((model: string) => updateAgent(agent.id, { model }));
  const folder = homeFolder(agent);
  return (
    <>
      <div className="space-y-4">
        <div className="flex flex-wrap items-center gap-3">
          <Tile>
            <Avatar agent={agent} />
          </Tile>
          <h2 className="text-2xl font-semibold tracking-tight wrap-anywhere">{agent.name}</h2>
          {agent.isDefault && <Badge>For new chats</Badge>}
          <Button changes icon={Pencil} className="ml-auto" onClick={() => setEditing(true)}>
            Edit
          </Button>
        </div>
        {agent.home !== 'none' && <SetUp agent={agent} />}
        <Card>
          <Words title="Goal" text={agent.goal} />
          <Words title="Guardrails" text={agent.guardrails} />
          <CardRow
            title="Home"
            detail={`${HOMES[agent.home].label}. ${HOMES[agent.home].detail}`}
          />
          <CardRow title="Model" detail="For its chats that have not picked their own.">
            <Settable>
              <ModelPicker
                label="Model"
                value={agent.model}
                fallback="Default"
                onChange={setModel.mutate}
              />
            </Settable>
          </CardRow>
          <WriteLimitRow agent={agent} />
          <RightsRow folder={folder} />
        </Card>
      </div>
      {hasProjects() && <LinkedProjects agent={agent} />}
      <ChatList folder={folder} empty="Talk to it, and the chat will be kept here." />
      {editing && <AgentDialog agent={agent} onClose={() => setEditing(false)} />}
    </>
  );
}

function Words({ title, text }: { title: string; text: string }) {
  return (
    <CardRow title={title} detail={<p className="whitespace-pre-wrap">{text || 'None yet.'}</p>} />
  );
}
