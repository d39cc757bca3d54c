import { useQuery } from '@tanstack/react-query';
import { type Layer, saveSwitches, settingsLayer, toolsQuery } from '@/api/tools';
import type { Switches } from '@/api/types';
import { Folded } from '@/ui/Folded';
import { Settable } from '@/ui/ReadOnly';
import { Loaded } from '@/ui/States';
import { countSwitches, isOn } from './switches';
import { type LayerName, ToolList } from './ToolList';
import { useAction } from './useAction';

/** A layer's switches, saved as they are flipped. */
export function LayerTools(props: { layer: Layer; tokens?: ReadonlyMap<string, number> }) {
  const { layer, tokens } = props;
  const query = useQuery(toolsQuery(layer));
  const save = useAction((switches: Switches) => saveSwitches(layer, switches), layer.key);
  return (
    <Loaded query={query}>
      {({ tools, off, on }) => (
        <Settable>
          <ToolList
            tools={tools}
            tokens={tokens}
            layer={layer.name}
            value={save.isPending ? save.variables : { off, on }}
            onChange={save.mutate}
          />
        </Settable>
      )}
    </Loaded>
  );
}

interface FieldProps {
  layer: LayerName;
  /** The layer that it follows. */
  base?: Layer;
  value: Switches;
  onChange: (switches: Switches) => void;
}

/** A form's folded list of tools, for a layer that is saved with the form. */
export function ToolsField({ base = settingsLayer, ...props }: FieldProps) {
  const query = useQuery(toolsQuery(base));
  const unswitched = base === settingsLayer ? 'As in Settings' : 'As in any chat here';
  const count = countSwitches(props.value);
  return (
    <Folded title="Tools" detail={count > 0 ? `${count} switched` : unswitched}>
      <Loaded query={query}>
        {({ tools, off, on }) => (
          <ToolList
            {...props}
            tools={tools.map((tool) => ({ ...tool, inherited: isOn({ off, on }, tool) }))}
          />
        )}
      </Loaded>
    </Folded>
  );
}
