import { useQuery } from '@tanstack/react-query';
import { changeMemorySettings, memorySettingsQuery } from '@/api/memory';
import { hasProjects } from '@/api/parts';
import { useRole } from '@/api/session';
import { MemoryEntries } from '@/shared/MemoryEntries';
import { ModelPicker } from '@/shared/ModelPicker';
import { useAction } from '@/shared/useAction';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';
import { Switch } from '@/ui/Switch';
import { Embeddings } from './Embeddings';

export function PersonalMemory() {
  const settings = useQuery(memorySettingsQuery);
  const change = useAction(changeMemorySettings, 'memory');
  const isAdmin = useRole('admin');
  return (
    <>
      <Section title="Selection">
        <Loaded query={settings}>
          {({ select, model }) => (
            <Card>
              <CardRow
                title="Select after my runs"
                detail="A model picks out what is worth knowing next time, wherever an agent works. Trivial runs are skipped."
              >
                <Switch
                  label="Select after my runs"
                  on={select}
                  onChange={(select) => change.mutate({ select })}
                />
              </CardRow>
              <CardRow title="Model" detail="A small one costs less.">
                <ModelPicker
                  label="Model for selection"
                  value={model}
                  fallback="The run’s own"
                  disabled={!select}
                  onChange={(model) => change.mutate({ model })}
                />
              </CardRow>
            </Card>
          )}
        </Loaded>
      </Section>
      {isAdmin && <Embeddings />}
      <MemoryEntries
        title="Personal memory"
        lead={`From your chats in your own agents’ homes, and read only there. ${hasProjects() ? 'No project and nobody' : 'Nobody'} else gets it.`}
      />
    </>
  );
}
