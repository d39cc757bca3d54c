import { FieldRow } from '@/ui/Field';
import { ModelPicker } from './ModelPicker';

/** A form's choice of model. Empty means the default. */
export function ModelField(props: { value: string; onChange: (model: string) => void }) {
  return (
    <FieldRow label="Model" hint="A chat can still pick its own.">
      <ModelPicker
        label="Model"
        value={props.value || null}
        fallback="Default"
        onChange={props.onChange}
      />
    </FieldRow>
  );
}
