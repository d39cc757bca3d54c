import type { Switches, ToolState } from '@/api/types';

type Tool = Pick<ToolState, 'name' | 'inherited' | 'layer'>;

export const NO_SWITCHES: Switches = { off: [], on: [] };

/** The switch over the connectors' tools that are not marked read-only. */
export const CHANGES = 'mcp_changes';

/** Whether it is the switch of a whole connector. */
export function isConnector({ name, connector }: ToolState): boolean {
  return name.startsWith('mcp__') && !connector;
}

export function countSwitches({ off, on }: Switches): number {
  return off.length + on.length;
}

/** The server's configuration, a read-only folder and a write limit have the last word on these. */
export function isLocked(tool: Tool): boolean {
  return ['operator', 'delegation', 'write-limit'].includes(tool.layer);
}

/** What this layer says of a tool, if anything. */
export function exception({ off, on }: Switches, tool: Tool): boolean | undefined {
  if (isLocked(tool)) return undefined;
  return off.includes(tool.name) ? false : on.includes(tool.name) ? true : undefined;
}

export function isOn(switches: Switches, tool: Tool): boolean {
  return !isLocked(tool) && (exception(switches, tool) ?? tool.inherited);
}

/** Makes a tool an exception, or with no `on` lets it follow the layer before. */
export function withException(switches: Switches, tool: Tool, on?: boolean): Switches {
  if (isLocked(tool)) return switches;
  const list = (names: string[], holds: boolean) => [
    ...names.filter((name) => name !== tool.name),
    ...(holds ? [tool.name] : []),
  ];
  return { off: list(switches.off, on === false), on: list(switches.on, on === true) };
}

/** Sets a tool. One that then agrees with the layer before is no exception, and follows it again. */
export function withTool(switches: Switches, tool: Tool, on: boolean): Switches {
  return withException(switches, tool, on === tool.inherited ? undefined : on);
}
