import { useQuery } from '@tanstack/react-query';
import { Pencil, Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { providersQuery } from '@/api/providers';
import { pricesQuery, setLocal, setPrice, usageQuery } from '@/api/usage';
import { formatCost } from '@/lib/format';
import { PriceDialog } from '@/shared/PriceDialog';
import { useAction } from '@/shared/useAction';
import { Button, IconButton } from '@/ui/Button';
import { Choice } from '@/ui/Choice';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';

const LOCALITIES = [
  { value: 'address', label: 'Automatic' },
  { value: 'local', label: 'Local' },
  { value: 'billed', label: 'Billed' },
] as const;

const IS_LOCAL = { address: null, local: true, billed: false };
const DETAILS = {
  address: 'Free if its address is this machine.',
  local: 'Free, wherever it is served from.',
  billed: 'Never taken for free.',
};

/** For admins. */
export function Prices() {
  const prices = useQuery(pricesQuery);
  const providers = useQuery(providersQuery).data ?? [];
  const used = useQuery(usageQuery(30)).data?.models ?? [];
  const [editing, setEditing] = useState<{ model?: string }>();
  const remove = useAction((model: string) => setPrice(model, null));
  const mark = useAction(
    ([name, local]: [string, boolean | null]) => setLocal(name, local),
    'prices',
  );
  return (
    <Section
      title="Prices"
      lead="Well-known models have their list price. Under a budget in money, a model with no price waits for one."
      action={
        <Button icon={Plus} onClick={() => setEditing({})}>
          Add a price
        </Button>
      }
    >
      <Loaded query={prices}>
        {({ models, local }) => (
          <Card>
            {used
              .filter(({ name, unpricedCalls }) => unpricedCalls > 0 && !(name in models))
              .map(({ name }) => (
                <CardRow key={name} title={name} detail="Its price is unknown.">
                  <Button onClick={() => setEditing({ model: name })}>Enter the price</Button>
                </CardRow>
              ))}
            {Object.entries(models).map(([model, { input, output }]) => (
              <CardRow
                key={model}
                title={model}
                detail={`${formatCost(input)} in and ${formatCost(output)} out, for a million tokens`}
              >
                <div className="flex gap-1">
                  <IconButton
                    icon={Pencil}
                    label={`Change the price of ${model}`}
                    onClick={() => setEditing({ model })}
                  />
                  <IconButton
                    icon={Trash2}
                    label={`Remove the price of ${model}`}
                    onClick={() => remove.mutate(model)}
                  />
                </div>
              </CardRow>
            ))}
            {providers.map(({ name }) => {
              const locality = name in local ? (local[name] ? 'local' : 'billed') : 'address';
              return (
                <CardRow key={name} title={name} detail={DETAILS[locality]}>
                  <Choice
                    label={`Whether ${name} is local`}
                    options={LOCALITIES}
                    value={locality}
                    onChange={(chosen) => mark.mutate([name, IS_LOCAL[chosen]])}
                    className="grid-cols-3 *:min-h-8"
                  />
                </CardRow>
              );
            })}
          </Card>
        )}
      </Loaded>
      {editing && (
        <PriceDialog
          model={editing.model}
          price={prices.data?.models[editing.model ?? '']}
          onClose={() => setEditing(undefined)}
        />
      )}
    </Section>
  );
}
