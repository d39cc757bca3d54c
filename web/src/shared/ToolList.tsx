import { Undo2 } from 'lucide-react';
import { Fragment } from 'react';
import type { Switches, ToolState } from '@/api/types';
import { plural } from '@/lib/format';
import { IconButton } from '@/ui/Button';
import { Folded } from '@/ui/Folded';
import { Switch } from '@/ui/Switch';
import {
  CHANGES,
  exception,
  isConnector,
  isLocked,
  isOn,
  withException,
  withTool,
} from './switches';

export type LayerName = ToolState['layer'] | 'routine';

const LAYERS: Record<LayerName, string> = {
  default: 'by default',
  operator: 'in the server’s configuration',
  settings: 'in Settings',
  project: 'in the project',
  agent: 'for the agent',
  mode: 'in the mode',
  chat: 'in this chat',
  routine: 'in this routine',
  delegation: 'while agents may only read here',
  'write-limit': 'under the agent’s write limit',
};

interface Props {
  tools: ToolState[];
  /** The layer that is being edited, and its exceptions. */
  layer: LayerName;
  value: Switches;
  onChange: (switches: Switches) => void;
  /** What each tool costs, by name. It is shown in place of the description. */
  tokens?: ReadonlyMap<string, number>;
}

/** A mode follows whichever project it is used in, so each of its switches must be kept. */
const setterOf = (layer: Props['layer']) => (layer === 'mode' ? withException : withTool);

/** Tools in their groups, each with its switch and the layer that decided it. */
export function ToolList(props: Props) {
  const { tools, layer, value, onChange } = props;
  const set = setterOf(layer);
  const groups = [...new Set(tools.map(({ group }) => group))];
  return (
    <div className="divide-y overflow-hidden rounded-xl border">
      {groups.map((group) => {
        const members = tools.filter((tool) => tool.group === group && !tool.connector);
        const anyOn = members.some((tool) => isOn(value, tool));
        return (
          <div key={group} role="group" aria-label={group}>
            <div className="flex h-8 items-center justify-between border-b bg-sunken px-3.5 text-xs text-muted">
              <span className="font-medium first-letter:uppercase">{group}</span>
              {members.length > 1 && !members.some(isConnector) && !members.every(isLocked) && (
                <button
                  type="button"
                  className="h-full -outline-offset-2 hover:text-ink"
                  onClick={() =>
                    onChange(members.reduce((now, tool) => set(now, tool, !anyOn), value))
                  }
                >
                  {anyOn ? 'Turn all off' : 'Turn all on'}
                </button>
              )}
            </div>
            <ul className="py-1">
              {members.map((tool) => (
                <Fragment key={tool.name}>
                  <ToolRow tool={tool} {...props} />
                  {isConnector(tool) && <ConnectorTools connector={tool} {...props} />}
                </Fragment>
              ))}
            </ul>
          </div>
        );
      })}
    </div>
  );
}

/** Settings and modes can also switch the tools of a connector that only a project turns on. */
function ConnectorTools({ connector, ...props }: Props & { connector: ToolState }) {
  const { tools, layer, value } = props;
  const own = tools.filter((tool) => tool.connector === connector.name);
  const isShown = isOn(value, connector) || layer === 'mode' || layer === 'settings';
  if (own.length === 0 || !isShown) return null;
  const changes = tools.find(({ name }) => name === CHANGES);
  const isHeld = (tool: ToolState) =>
    tool.changes && changes !== undefined && !isOn(value, changes);
  const count = own.filter((tool) => isOn(value, tool) && !isHeld(tool)).length;
  return (
    <li className="pb-1 pl-3.5 text-xs">
      <Folded title={`Tools of ${connector.description}`} detail={`${count} of ${own.length}`}>
        <ul>
          {own.map((tool) => (
            <ToolRow key={tool.name} tool={tool} {...props} isHeld={isHeld(tool)} />
          ))}
        </ul>
      </Folded>
    </li>
  );
}

interface RowProps extends Props {
  tool: ToolState;
  /** It is off whatever its own switch says, as connectors may change nothing here. */
  isHeld?: boolean;
}

function ToolRow({ tool, layer, value, onChange, tokens, isHeld = false }: RowProps) {
  const on = isOn(value, tool) && !isHeld;
  const own = exception(value, tool) !== undefined;
  const decider = own ? layer : tool.layer;
  // Its state may name the layer that switched its connector.
  const isFollower = Boolean(tool.connector) && !own && on;
  const label = tool.connector ? tool.name.slice(tool.connector.length + '__'.length) : tool.name;
  const cost = on && tokens?.get(tool.name);
  return (
    <li className="flex min-h-9 items-center gap-2 px-3.5 py-1">
      <div className="min-w-0 grow">
        <div className="flex flex-wrap items-baseline gap-x-2 text-xs/5">
          <code className="font-medium wrap-anywhere">{label}</code>
          {!isFollower && (tokens ?? decider !== 'default') && (
            <span className={own ? 'text-accent' : 'text-muted'}>
              {on ? 'On' : 'Off'} {LAYERS[decider]}
            </span>
          )}
        </div>
        {!tokens && (
          <p title={tool.description} className="line-clamp-2 text-xs text-muted sm:line-clamp-1">
            {tool.description}
          </p>
        )}
      </div>
      {!!cost && (
        <span className="shrink-0 text-xs text-muted tabular-nums">{plural(cost, 'token')}</span>
      )}
      {own && (on === tool.inherited || layer === 'mode') && (
        <IconButton
          icon={Undo2}
          label={`Let ${tool.name} follow the layer before`}
          onClick={() => onChange(withException(value, tool))}
        />
      )}
      <Switch
        label={tool.name}
        on={on}
        disabled={isLocked(tool) || isHeld}
        onChange={(next) => onChange(setterOf(layer)(value, tool, next))}
      />
    </li>
  );
}
