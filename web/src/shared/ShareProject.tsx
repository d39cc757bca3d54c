import { useMutation, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { moveProject, type People, workspaceMembersQuery } from '@/api/sharing';
import type { Project, Workspace } from '@/api/types';
import { workspaceHref } from '@/api/workspaces';
import { Choice } from '@/ui/Choice';
import { FormDialog } from '@/ui/FormDialog';
import { Notice } from '@/ui/Notice';
import { Loaded } from '@/ui/States';
import { PeopleChoice } from './PeopleChoice';

interface Props {
  project: Project;
  /** The shared ones. */
  workspaces: Workspace[];
  onClose: () => void;
}

/** Says what moving a project takes along and what it does not, and then moves it. */
export function ShareProject({ project, workspaces, onClose }: Props) {
  const [slug, setSlug] = useState(workspaces[0]?.slug ?? '');
  const [people, setPeople] = useState<People>(null);
  const name = workspaces.find((workspace) => workspace.slug === slug)?.name ?? slug;
  const members = useQuery(workspaceMembersQuery(slug));
  const move = useMutation({
    mutationFn: () => moveProject(project.id, slug, people),
    onSuccess: (moved) => location.assign(workspaceHref(slug, `/projects/${moved.slug}/people`)),
  });
  return (
    <FormDialog
      title="Share project"
      action="Move and share"
      state={move}
      onSubmit={() => move.mutate()}
      onClose={onClose}
    >
      <p className="wrap-anywhere text-muted">
        “{project.name}” moves to {name} with its folder, notes, assets and settings. It cannot be
        moved back.
      </p>
      <Notice tone="warn">
        <ul className="space-y-1">
          <li>Its chats stay here, read-only, as they may hold your personal files.</li>
          <li>Its agent is unlinked, and its jobs and terminals end.</li>
          <li>Its grants and listed server addresses are removed.</li>
        </ul>
      </Notice>
      {workspaces.length > 1 && (
        <Choice
          label="Workspace"
          className="grid-cols-2"
          options={workspaces.map((workspace) => ({
            value: workspace.slug,
            label: workspace.name,
          }))}
          value={slug}
          onChange={(picked) => {
            setSlug(picked);
            setPeople(null);
          }}
        />
      )}
      <Loaded query={members}>
        {({ items }) => (
          <PeopleChoice workspace={name} members={items} value={people} onChange={setPeople} />
        )}
      </Loaded>
    </FormDialog>
  );
}
