import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { MessageSquare, Plus } from 'lucide-react';
import { useState } from 'react';
import { agentsQuery } from '@/api/agents';
import { homeFolder } from '@/api/folders';
import { hasProjects } from '@/api/parts';
import type { Agent } from '@/api/types';
import { Avatar } from '@/shared/Avatar';
import { toAgent } from '@/shared/links';
import { useNewChat } from '@/shared/useNewChat';
import { Badge } from '@/ui/Badge';
import { Button, IconButton } from '@/ui/Button';
import { Page, PageBody } from '@/ui/Page';
import { Card, Tile } from '@/ui/Section';
import { Loaded } from '@/ui/States';
import { AgentDialog } from './AgentDialog';
import { AgentMenu } from './AgentMenu';
import { ReadyMade } from './ReadyMade';

export function AgentsPage() {
  const query = useQuery(agentsQuery);
  const [adding, setAdding] = useState(false);
  return (
    <Page
      title="Agents"
      actions={
        <Button changes look="primary" icon={Plus} onClick={() => setAdding(true)}>
          New agent
        </Button>
      }
    >
      <PageBody>
        <div className="space-y-4">
          <p className="text-muted">
            An agent is a character, with its own goal, memory and home.
            {hasProjects() &&
              ' Talk to one in its home, pick it for a chat in a project, or link it to the whole project.'}
          </p>
          <Loaded query={query}>
            {(agents) => (
              <Card>
                {agents.map((agent) => (
                  <AgentRow key={agent.id} agent={agent} />
                ))}
              </Card>
            )}
          </Loaded>
        </div>
        <ReadyMade />
      </PageBody>
      {adding && <AgentDialog onClose={() => setAdding(false)} />}
    </Page>
  );
}

function AgentRow({ agent }: { agent: Agent }) {
  const talk = useNewChat(homeFolder(agent));
  return (
    <div
      role="group"
      aria-label={agent.name}
      className="flex items-center gap-0.5 pr-3 hover:bg-tint"
    >
      <Link
        {...toAgent(agent)}
        className="flex min-w-0 grow items-center gap-3 rounded-xl py-3 pl-4 -outline-offset-2"
      >
        <Tile>
          <Avatar agent={agent} />
        </Tile>
        <div className="min-w-0">
          <div className="flex flex-wrap items-center gap-x-2">
            <span className="truncate font-medium">{agent.name}</span>
            {agent.isDefault && <Badge>For new chats</Badge>}
            {agent.home === 'drive' && <Badge>On the drive</Badge>}
          </div>
          <p className="truncate text-muted">{agent.goal || 'No goal yet'}</p>
        </div>
      </Link>
      <IconButton changes icon={MessageSquare} label={`Talk to ${agent.name}`} onClick={talk} />
      <AgentMenu agent={agent} label={`Actions for ${agent.name}`} />
    </div>
  );
}
