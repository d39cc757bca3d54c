import { useMutation, useQuery } from '@tanstack/react-query';
import { Plus } from 'lucide-react';
import { useState } from 'react';
import { agentsQuery } from '@/api/agents';
import { discardImport, type Import, previewImport, runImport } from '@/api/imports';
import { hasProjects } from '@/api/parts';
import { useWorkspace } from '@/api/workspaces';
import { Avatar } from '@/shared/Avatar';
import { Button } from '@/ui/Button';
import { Notice } from '@/ui/Notice';
import { Picker } from '@/ui/Picker';
import { PickList } from '@/ui/PickList';
import { Card, CardRow, Section } from '@/ui/Section';
import { ImportGroups } from './ImportGroups';

const SOURCES: Record<Import['source'], string> = {
  workstead: 'Workstead',
  craft: 'Craft Agents',
  llms: 'llms.py',
  pithagoras: 'Pithagoras',
  openclaw: 'OpenClaw',
  chatgpt: 'ChatGPT',
  claude: 'Claude',
};

/** The preview of an upload, and then the report of its import. */
export function ImportReview({ first, onClose }: { first: Import; onClose: () => void }) {
  const [shown, setShown] = useState(first);
  const step = useMutation({
    mutationFn: (agent?: string) => (agent ? previewImport(shown.id, agent) : runImport(shown)),
    onSuccess: setShown,
  });
  const workspace = useWorkspace();
  const { isPreview, agent, groups } = shown;
  const source = SOURCES[shown.source];
  const changes = groups.some(({ fate }) => fate === 'new' || fate === 'updated');
  const asks = isPreview && changes;
  const isImporting = step.isPending && !step.variables;
  function close() {
    if (isPreview) discardImport(shown.id);
    onClose();
  }

  let lead = 'There is nothing new in it.';
  if (isImporting) lead = 'Importing. It goes on if you leave this page.';
  else if (changes) lead = isPreview ? 'Nothing has changed yet.' : 'It is done.';
  return (
    <Section
      title={`${isPreview ? 'Import' : 'Imported'} from ${source}`}
      lead={<span role="status">{lead}</span>}
    >
      <div className="space-y-4">
        {asks && workspace && !workspace.isPersonal && (
          <Notice tone="warn">Everyone in {workspace.name} will see what you import.</Notice>
        )}
        {isPreview && agent && (
          <Card>
            <CardRow
              title="Agent"
              detail={`Its home takes the home files, and ${hasProjects() ? 'chats with no project' : 'the chats'}.`}
            >
              <HomePicker
                value={agent}
                fresh={source}
                disabled={step.isPending}
                onChange={step.mutate}
              />
            </CardRow>
          </Card>
        )}
        <ImportGroups groups={groups} isPreview={isPreview} />
        {step.error && <Notice tone="bad">{step.error.message}</Notice>}
        <div className="sticky bottom-0 flex justify-end gap-2 bg-surface py-3">
          <Button disabled={step.isPending} onClick={close}>
            {asks ? 'Cancel' : 'Import something else'}
          </Button>
          {asks && (
            <Button
              look="primary"
              busy={isImporting}
              disabled={step.isPending}
              onClick={() => step.mutate(undefined)}
            >
              Import
            </Button>
          )}
        </div>
      </div>
    </Section>
  );
}

interface PickerProps {
  /** An agent's name. */
  value: string;
  /** The name for a new one. */
  fresh: string;
  disabled: boolean;
  onChange: (name: string) => void;
}

function HomePicker({ value, fresh, disabled, onChange }: PickerProps) {
  const agents = useQuery(agentsQuery).data ?? [];
  const items = agents
    .filter(({ home }) => home === 'folder')
    .map((agent) => ({ id: agent.name, label: agent.name, icon: <Avatar agent={agent} /> }));
  if (!agents.some(({ name }) => name === fresh)) {
    items.push({ id: fresh, label: `New agent: ${fresh}`, icon: <Plus className="text-muted" /> });
  }
  return (
    <Picker label="Agent" shown={value} disabled={disabled}>
      {(close) => (
        <PickList
          label="Search agents"
          items={items}
          value={value}
          onPick={({ id }) => {
            close();
            onChange(id);
          }}
        />
      )}
    </Picker>
  );
}
