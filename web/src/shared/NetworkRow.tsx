import { Switch } from 'radix-ui';
import { type Folder, setNetwork } from '@/api/folders';
import { CardRow } from '@/ui/Section';
import { useAction } from './useAction';

export function NetworkRow({ folder }: { folder: Folder }) {
  const change = useAction((on: boolean) => setNetwork(folder, on ? 'on' : 'off'));
  const on = change.isPending ? change.variables : folder.network === 'on';
  const title = folder.project ? 'Network' : `Network in ${folder.name}`;
  return (
    <CardRow
      title={title}
      detail={
        on
          ? 'Commands can reach the internet, for example to install packages.'
          : 'Commands cannot reach the internet.'
      }
    >
      <Switch.Root
        aria-label={title}
        checked={on}
        onCheckedChange={(checked) => change.mutate(checked)}
        className="h-5 w-9 shrink-0 rounded-full bg-muted/50 p-0.5 transition-colors aria-checked:bg-accent"
      >
        <Switch.Thumb className="block size-4 rounded-full bg-[white] shadow-card transition-transform data-[state=checked]:translate-x-4" />
      </Switch.Root>
    </CardRow>
  );
}
