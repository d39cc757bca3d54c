import { useQuery } from '@tanstack/react-query';
import { Link, useParams } from '@tanstack/react-router';
import { MessageSquare } from 'lucide-react';
import { type ComponentType, Suspense } from 'react';
import { agentsQuery } from '@/api/agents';
import { homeFolder } from '@/api/folders';
import { hasProjects } from '@/api/parts';
import { agentLayer } from '@/api/tools';
import type { Agent } from '@/api/types';
import { GrantsSection } from '@/shared/GrantsSection';
import { type AgentTab, agentTabs, toAgent } from '@/shared/links';
import { NotFound, PageState } from '@/shared/PageState';
import { RightsSection } from '@/shared/RightsSection';
import { LayerTools } from '@/shared/Tools';
import { useNewChat } from '@/shared/useNewChat';
import { Button } from '@/ui/Button';
import { Page, PageBody } from '@/ui/Page';
import { Settable } from '@/ui/ReadOnly';
import { Section } from '@/ui/Section';
import { Loading } from '@/ui/States';
import { Tabs } from '@/ui/Tabs';
import { Actions } from './Actions';
import { AgentMenu } from './AgentMenu';
import { HomeFiles } from './HomeFiles';
import { MemoryConnector } from './MemoryConnector';
import { Overview } from './Overview';
import { Playbook } from './Playbook';
import { Skills } from './Skills';
import { UseNotice } from './Use';

interface Props {
  Routines: ComponentType<{ agent: Agent }>;
}

export function AgentPage(props: Props) {
  const params = useParams({ from: '/shell/agents/$agent/{-$tab}' });
  const { data: agents, error, refetch } = useQuery(agentsQuery);
  if (!agents) return <PageState what="agent" error={error} retry={refetch} />;
  const agent = agents.find(({ id, slug }) => [id, slug].includes(params.agent));
  const tab = agent && agentTabs(agent).find(({ id }) => id === params.tab);
  if (!agent || !tab) return <NotFound what={agent ? 'page' : 'agent'} />;
  return <LoadedAgent agent={agent} tab={tab.id} {...props} />;
}

function LoadedAgent({ agent, tab, Routines }: Props & { agent: Agent; tab: AgentTab }) {
  const talk = useNewChat(homeFolder(agent));
  return (
    <Page
      title={agent.name}
      parent={
        <Link to="/agents" activeOptions={{ exact: true }}>
          Agents
        </Link>
      }
      actions={
        <>
          <Button changes look="primary" icon={MessageSquare} onClick={talk}>
            Talk to it
          </Button>
          <AgentMenu agent={agent} label="Agent actions" />
        </>
      }
    >
      <Tabs tabs={agentTabs(agent)} link={(id) => toAgent(agent, id)} />
      <PageBody key={tab}>
        {!tab && <Overview agent={agent} />}
        {tab && tab !== 'tools' && tab !== 'access' && tab !== 'routines' && (
          <UseNotice agent={agent} tab={tab} />
        )}
        {tab === 'files' && <HomeFiles agent={agent} />}
        {tab === 'memory' && <MemoryConnector agent={agent} />}
        {tab === 'skills' && <Skills agent={agent} />}
        {tab === 'routines' && (
          <Suspense fallback={<Loading />}>
            <Routines agent={agent} />
          </Suspense>
        )}
        {tab === 'playbook' && <Playbook agent={agent} />}
        {tab === 'actions' && <Actions agent={agent} />}
        {tab === 'tools' && (
          <Section
            title="Tools"
            lead={
              <>
                For chats in this agent’s home. A tool follows Settings until you switch it here.
                {hasProjects() && ' In a project, the project’s switches count instead.'}
              </>
            }
          >
            <LayerTools layer={agentLayer(agent.id)} />
          </Section>
        )}
        {tab === 'access' && (
          <Settable>
            <RightsSection folder={homeFolder(agent)} />
            {agent.home === 'folder' && <GrantsSection folder={homeFolder(agent)} />}
          </Settable>
        )}
      </PageBody>
    </Page>
  );
}
