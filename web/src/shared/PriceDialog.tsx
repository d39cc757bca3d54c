import { useMutation } from '@tanstack/react-query';
import { type Price, setPrice } from '@/api/usage';
import { Field } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';
import { numberIn } from './budgets';

interface Props {
  /** With none, the dialog asks for it. */
  model?: string;
  price?: Price;
  onClose: () => void;
}

export function PriceDialog({ model, price, onClose }: Props) {
  const save = useMutation({
    mutationFn: (typed: { model: string; price: Price }) => setPrice(typed.model, typed.price),
    onSuccess: onClose,
  });
  const rate = (name: keyof Price) =>
    ({ name, type: 'number', min: 0, step: 'any', defaultValue: price?.[name] ?? '' }) as const;
  const submit = (field: (name: string) => string) =>
    save.mutate({
      model: model ?? field('model'),
      price: {
        input: Number(field('input')),
        output: Number(field('output')),
        cacheRead: numberIn(field('cacheRead')),
        cacheWrite: numberIn(field('cacheWrite')),
      },
    });
  return (
    <FormDialog
      title={`Price of ${model ?? 'a model'}`}
      action="Save"
      state={save}
      onSubmit={submit}
      onClose={onClose}
    >
      <p className="text-muted">
        In US dollars for a million tokens. Earlier calls of unknown price get it too.
      </p>
      {!model && <Field name="model" label="Model" placeholder="provider/name" />}
      <div className="grid gap-4 sm:grid-cols-2">
        <Field {...rate('input')} label="Input" />
        <Field {...rate('output')} label="Output" />
        <Field {...rate('cacheRead')} optional label="Cache read" placeholder="As input" />
        <Field {...rate('cacheWrite')} optional label="Cache write" placeholder="As input" />
      </div>
    </FormDialog>
  );
}
