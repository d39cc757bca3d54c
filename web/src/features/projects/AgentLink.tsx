import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { useState } from 'react';
import { agentsQuery } from '@/api/agents';
import { useAgent } from '@/api/folders';
import { switchMemory } from '@/api/memory-connector';
import { useProcess } from '@/api/process';
import { agentLinkQuery, linkAgent } from '@/api/projects';
import type { Agent, Project, Schemas } from '@/api/types';
import { BLANK_SLATE, useAgentChoices } from '@/shared/AgentPicker';
import { toAgent } from '@/shared/links';
import { useAction } from '@/shared/useAction';
import { Notice } from '@/ui/Notice';
import { Options } from '@/ui/Options';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';
import { Switch } from '@/ui/Switch';
import { CompanyChoice } from './CompanyChoice';

export function AgentLink({ project }: { project: Project }) {
  const agent = useAgent(project.agentId);
  const link = useQuery(agentLinkQuery(project.id)).data;
  const serves = agent && link?.agent === agent.slug && !link.withheld;
  const placements = useProcess(project.id).data?.steps.flatMap((step) => step.placements);
  const placed = useQuery(agentsQuery).data?.filter(
    ({ id }) => id !== project.agentId && placements?.some((it) => it.agent === id && !it.problem),
  );
  return (
    <>
      <Choice project={project} agent={agent} withheld={link?.withheld} />
      {serves && <MemorySwitch project={project} agent={agent} link={link} />}
      {serves && <CompanyChoice project={project} agent={agent} />}
      {placed?.map((other) => (
        <CompanyChoice key={other.id} project={project} agent={other} />
      ))}
    </>
  );
}

function Choice(props: { project: Project; agent?: Agent; withheld?: boolean }) {
  const { project, agent, withheld } = props;
  const choices = useAgentChoices(true);
  // Held here, because a radio button that is not set within its click springs back.
  const [picked, setPicked] = useState<string>();
  // Queued, because arrow keys pick each agent that they pass.
  const link = useAction(
    (id: string) => linkAgent(project.id, id === BLANK_SLATE.id ? null : id),
    project.id,
  );
  return (
    <Section
      title="Agent"
      lead="A linked agent brings its goal, guardrails, skills, playbook and home files to this project’s chats. New chats get a change at once, and open ones after /reload."
    >
      <Loaded query={choices}>
        {(items) => (
          <Options
            label="Linked agent"
            options={items.map((item) => ({ ...item, value: item.id }))}
            value={picked ?? project.agentId ?? BLANK_SLATE.id}
            onChange={(id) => {
              setPicked(id);
              link.mutate(id, { onSettled: () => setPicked(undefined) });
            }}
          />
        )}
      </Loaded>
      {agent && withheld && (
        <Notice tone="warn">
          {agent.name} lives on the drive, where people who do not take part here can read and
          change it. So this project is a blank slate until it is open to the whole organization, or
          has another agent.
        </Notice>
      )}
      <p role="status" className="pt-1 text-muted">
        {link.isSuccess && 'Saved. '}
        <Link {...(agent ? toAgent(agent) : { to: '/agents' })} className="link">
          {agent ? `Open ${agent.name}` : 'Manage agents'}
        </Link>
      </p>
    </Section>
  );
}

/** It is there only while a connector holds the agent's memory. */
function MemorySwitch(props: { project: Project; agent: Agent; link: Schemas['AgentLink'] }) {
  const { project, agent, link } = props;
  const change = useAction((on: boolean) => switchMemory(project.id, agent.id, on), project.id);
  if (!link.memoryConnector) return null;
  const on = change.isPending ? change.variables : link.memory;
  return (
    <Section title={`${agent.name}’s memory`}>
      <Card>
        <CardRow
          title={link.memoryConnector}
          detail={
            on
              ? 'It holds the memory here, in place of MEMORY.md.'
              : 'MEMORY.md is the memory here. The connector’s tools stay, unless switched off under Tools.'
          }
        >
          <Switch label={link.memoryConnector} on={on} onChange={change.mutate} />
        </CardRow>
      </Card>
    </Section>
  );
}
