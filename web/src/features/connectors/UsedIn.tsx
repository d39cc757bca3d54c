import { useQuery } from '@tanstack/react-query';
import { agentsQuery } from '@/api/agents';
import type { Connector } from '@/api/connectors';
import { homeFolder } from '@/api/folders';
import { hasProjects } from '@/api/parts';
import { allProjectsQuery } from '@/api/projects';
import {
  agentLayer,
  type Layer,
  projectLayer,
  saveSwitches,
  settingsLayer,
  toolsQuery,
} from '@/api/tools';
import type { Switches, ToolState } from '@/api/types';
import { isLocked, isOn, withTool } from '@/shared/switches';
import { useAction } from '@/shared/useAction';
import { Folded } from '@/ui/Folded';
import { Settable } from '@/ui/ReadOnly';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';
import { Switch } from '@/ui/Switch';

/** More places than this are folded away. */
const SHOWN = 6;

interface Place {
  name: string;
  detail?: string;
  layer: Layer;
  switches: Switches;
  /** The agent here whose memory the connector holds. */
  holder?: string;
}

/** The connector's switch in each project and home. */
export function UsedIn({ connector }: { connector: Connector }) {
  const projects = useQuery(allProjectsQuery()).data ?? [];
  const agents = useQuery(agentsQuery).data ?? [];
  const holderOf = (agentId?: string | null) =>
    agents.find(({ id, memory }) => id === agentId && memory?.connectorId === connector.id)?.name;
  const places: Place[] = [
    ...projects.map(({ id, name, tools, agentId }) => ({
      name,
      layer: projectLayer(id),
      switches: tools,
      holder: holderOf(agentId),
    })),
    ...agents.map((agent) => ({
      name: agent.isFirst ? homeFolder(agent).name : `${agent.name}’s home`,
      layer: agentLayer(agent.id),
      switches: agent.tools,
      holder: holderOf(agent.id),
    })),
  ];
  return (
    <Section title="Used in" lead="Single tools can be switched off under the Tools tab of each.">
      <Loaded query={useQuery(toolsQuery(settingsLayer))}>
        {({ tools, off, on }) => {
          const tool = tools.find(({ name }) => name === connector.switch);
          if (!tool) return null;
          const rows = (some: Place[]) =>
            some.map((place) => (
              <Row key={place.layer.key} {...place} tool={{ ...tool, inherited: tool.on }} />
            ));
          return (
            <Settable>
              <Card>
                <Row
                  name="Everywhere"
                  detail={`Every ${hasProjects() ? 'project and ' : ''}home that does not switch it off.`}
                  layer={settingsLayer}
                  switches={{ off, on }}
                  tool={tool}
                />
                {rows(places.slice(0, SHOWN))}
              </Card>
              {places.length > SHOWN && (
                <Folded title={`${places.length - SHOWN} more`}>
                  <Card>{rows(places.slice(SHOWN))}</Card>
                </Folded>
              )}
            </Settable>
          );
        }}
      </Loaded>
    </Section>
  );
}

function Row({ name, detail, layer, switches, holder, ...props }: Place & { tool: ToolState }) {
  // Holding a memory can turn it on, which the settings' state does not show.
  const here = useQuery({ ...toolsQuery(layer), enabled: !!holder }).data?.tools;
  const tool =
    (holder ? here?.find(({ name }) => name === props.tool.name) : undefined) ?? props.tool;
  const save = useAction((next: Switches) => saveSwitches(layer, next), layer.key);
  const value = save.isPending ? save.variables : switches;
  return (
    <CardRow title={name} detail={holder ? `It holds ${holder}’s memory.` : detail}>
      <Switch
        label={name}
        on={isOn(value, tool)}
        disabled={isLocked(tool)}
        onChange={(on) => save.mutate(withTool(value, tool, on))}
      />
    </CardRow>
  );
}
