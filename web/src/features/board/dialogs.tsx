import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { createCard } from '@/api/board';
import { updateChat } from '@/api/chats';
import { hasProjects } from '@/api/parts';
import type { Chat, Project, Status } from '@/api/types';
import { ProjectFilter } from '@/shared/ProjectFilter';
import { Field, FieldRow, LongField } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';

type Fields = (name: string) => string;

interface Props {
  onClose: () => void;
}

function written(field: Fields) {
  const [title, prompt] = [field('title'), field('prompt')];
  if (!title && !prompt) throw new Error('Give the card a title or a prompt.');
  return { title: title || undefined, prompt };
}

function CardFields({ chat }: { chat?: Chat }) {
  return (
    <>
      <Field label="Title" name="title" optional={!chat} defaultValue={chat?.title} />
      <LongField
        label="Prompt"
        name="prompt"
        optional
        placeholder="What should the agent do?"
        hint="Nothing runs until you start the card."
        defaultValue={chat?.prompt}
      />
    </>
  );
}

export function NewCard(props: Props & { status: Status; project?: Project }) {
  const { status, onClose } = props;
  const [project, setProject] = useState(props.project);
  const create = useMutation({
    mutationFn: (field: Fields) =>
      createCard({ ...written(field), status: status.id, projectId: project?.id }),
    onSuccess: onClose,
  });
  return (
    <FormDialog
      title={`New card in ${status.name}`}
      action="Add card"
      state={create}
      onSubmit={create.mutate}
      onClose={onClose}
    >
      <CardFields />
      {hasProjects() && (
        <FieldRow label="Project" hint="Where the agent will work.">
          <ProjectFilter none="No project" value={project} onChange={setProject} />
        </FieldRow>
      )}
    </FormDialog>
  );
}

export function EditCard({ chat, onClose }: Props & { chat: Chat }) {
  const save = useMutation({
    mutationFn: (field: Fields) => updateChat(chat.id, written(field)),
    onSuccess: onClose,
  });
  return (
    <FormDialog
      title="Edit card"
      action="Save"
      state={save}
      onSubmit={save.mutate}
      onClose={onClose}
    >
      <CardFields chat={chat} />
    </FormDialog>
  );
}
