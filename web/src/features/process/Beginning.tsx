import { useQuery } from '@tanstack/react-query';
import { Plus, RefreshCw, Upload, Workflow } from 'lucide-react';
import { use } from 'react';
import { templatesQuery } from '@/api/process';
import { Badge } from '@/ui/Badge';
import { Button } from '@/ui/Button';
import { ReadOnly } from '@/ui/ReadOnly';
import { Section } from '@/ui/Section';
import { Empty, Loaded } from '@/ui/States';
import type { Importer } from './useImport';

/** For a project with no process. */
export function Beginning({ importer, onBlank }: { importer: Importer; onBlank: () => void }) {
  if (use(ReadOnly)) {
    return (
      <Empty icon={Workflow} title="No process">
        Once a member has set one up, its steps show here.
      </Empty>
    );
  }
  return (
    <Section
      title="Give this project a process"
      lead="Agents on its steps then work by themselves, and people decide where it matters. A template comes with its agents, and all of it can be changed."
    >
      <Templates importer={importer} />
      <div className="flex flex-wrap gap-2 pt-3">
        <Button icon={Plus} onClick={onBlank}>
          Start from scratch
        </Button>
        <Button look="quiet" icon={Upload} onClick={importer.pickFile}>
          Import a file
        </Button>
      </div>
    </Section>
  );
}

export function Templates({ importer, onPick }: { importer: Importer; onPick?: () => void }) {
  const query = useQuery(templatesQuery);
  return (
    <Loaded query={query}>
      {(templates) => (
        <div className="@container">
          <ul aria-label="Templates" className="grid gap-3 @lg:grid-cols-2">
            {templates.map((template) => (
              <li key={template.id}>
                <button
                  type="button"
                  disabled={importer.isPending}
                  className="flex size-full flex-col gap-1.5 rounded-xl border p-4 text-left enabled:hover:bg-tint"
                  onClick={() => {
                    onPick?.();
                    importer.takeTemplate(template);
                  }}
                >
                  <span className="flex items-center justify-between gap-2 font-medium">
                    {template.name}
                    <Badge>
                      {template.type === 'cycle' ? <RefreshCw /> : <Workflow />}
                      {template.type === 'cycle' ? 'Cycle' : 'Workflow'}
                    </Badge>
                  </span>
                  <span className="grow text-muted">{template.description}</span>
                  <span className="pt-1 text-xs text-muted">
                    {template.steps.join(template.type === 'cycle' ? ' · ' : ' → ')}
                  </span>
                </button>
              </li>
            ))}
          </ul>
        </div>
      )}
    </Loaded>
  );
}
