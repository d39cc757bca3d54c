import { queryOptions, useMutation, useQuery } from '@tanstack/react-query';
import { Link, useNavigate } from '@tanstack/react-router';
import { Copy, Folder, Lock } from 'lucide-react';
import { useState } from 'react';
import { duplicateAgent } from '@/api/agents';
import { api, body } from '@/api/client';
import { linkAgent } from '@/api/projects';
import type { Agent, Schemas } from '@/api/types';
import { plural } from '@/lib/format';
import { type AgentTab, toAgent, toProject } from '@/shared/links';
import { showError } from '@/shared/useAction';
import { Badge } from '@/ui/Badge';
import { Button } from '@/ui/Button';
import { FormDialog } from '@/ui/FormDialog';
import { Notice } from '@/ui/Notice';
import { Changing } from '@/ui/ReadOnly';
import { Card, CardRow, LINK_ROW, Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';
import { carryDraft } from './playbookDraft';

type Use = Schemas['AgentUse'];

/** How many projects a notice names. */
const NAMED = 3;

const usersQuery = (agent: string) =>
  queryOptions({
    queryKey: ['projects', 'using', agent],
    queryFn: () => body(api.GET('/agents/{agent}/use', { params: { path: { agent } } })),
  });

const countOf = (use?: Use) => (use ? use.projects.length + use.hidden : 0);

export function LinkedProjects({ agent }: { agent: Agent }) {
  const query = useQuery(usersQuery(agent.id));
  const use = countOf(query.data) > 0 ? query.data : undefined;
  return (
    <Section
      title="Projects"
      lead={use && `A change to ${agent.name} holds in each of these from its next run.`}
      action={use && <DuplicateInstead agent={agent} use={use} />}
    >
      <Loaded query={query}>
        {({ projects, hidden }) => (
          <Card>
            {!use && (
              <CardRow
                title="No project uses it"
                detail={`Pick ${agent.name} under a project’s Agent tab, or place it on a step under Process.`}
              />
            )}
            {projects.map((project) => (
              <Link
                key={project.id}
                {...toProject(project, project.linked ? undefined : 'process')}
                className={LINK_ROW}
              >
                <Folder className="text-muted" />
                <span className="truncate">{project.name}</span>
                {project.linked && <Badge>Linked</Badge>}
                {project.placed && <Badge>Placed</Badge>}
                {project.archived && <Badge>Archived</Badge>}
              </Link>
            ))}
            {hidden > 0 && (
              <p className="flex items-center gap-3 px-4 py-3 text-muted">
                <Lock />
                {plural(hidden, 'project')} that you may not see
              </p>
            )}
          </Card>
        )}
      </Loaded>
    </Section>
  );
}

interface Props {
  agent: Agent;
  /** Where the copy opens. */
  tab?: AgentTab;
  onCopied?: () => void;
}

/** Says how far a change to the agent reaches, wherever one can be made. */
export function UseNotice(props: Props) {
  const use = useQuery(usersQuery(props.agent.id)).data;
  if (!use || countOf(use) === 0) return null;
  const names = use.projects.slice(0, NAMED).map(({ name }) => name);
  const rest = countOf(use) - names.length;
  if (rest > 0) names.push(plural(rest, names.length > 0 ? 'other project' : 'restricted project'));
  return (
    <Changing>
      <Notice tone="info" action={<DuplicateInstead {...props} use={use} />}>
        <p>
          A change holds {props.tab === 'memory' ? 'for new chats' : 'from the next run'} in{' '}
          {new Intl.ListFormat('en-GB').format(names)}.
        </p>
      </Notice>
    </Changing>
  );
}

function DuplicateInstead({ agent, tab, onCopied, use }: Props & { use: Use }) {
  const navigate = useNavigate();
  const [chosen, setChosen] = useState<string[]>();
  const close = () => setChosen(undefined);
  const linked = use.projects.filter((project) => project.linked);
  const duplicate = useMutation({
    async mutationFn(projects: string[]) {
      const copy = await duplicateAgent(agent.id);
      carryDraft(agent.id, copy.id);
      // The copy is made, so trying the whole again would make another.
      for (const project of projects) await linkAgent(project, copy.id).catch(showError);
      close();
      onCopied?.();
      await navigate(toAgent(copy, tab));
    },
  });
  return (
    <>
      <Button changes icon={Copy} onClick={() => setChosen([])}>
        Duplicate instead
      </Button>
      {chosen && (
        <FormDialog
          title={`Duplicate ${agent.name}`}
          action="Duplicate"
          state={duplicate}
          onSubmit={() => duplicate.mutate(chosen)}
          onClose={close}
        >
          <p className="text-muted">
            The copy gets the settings, playbook, skills, home files and memory. Change it, and{' '}
            {agent.name} stays as it is
            {use.projects.some(({ placed }) => placed) && ', also on the steps where it is placed'}.
          </p>
          {linked.length > 0 && (
            <fieldset className="min-w-0 space-y-2">
              <legend className="font-medium">Projects to link to the copy</legend>
              {linked.map(({ id, name }) => (
                <label key={id} className="flex gap-2.5 wrap-anywhere">
                  <input
                    type="checkbox"
                    checked={chosen.includes(id)}
                    onChange={({ target }) =>
                      setChosen(target.checked ? [...chosen, id] : chosen.filter((it) => it !== id))
                    }
                    className="mt-0.5 size-4 shrink-0 accent-accent"
                  />
                  {name}
                </label>
              ))}
              <p className="text-xs text-muted">Their open chats have it after a reload.</p>
            </fieldset>
          )}
        </FormDialog>
      )}
    </>
  );
}
