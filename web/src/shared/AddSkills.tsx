import { useMutation } from '@tanstack/react-query';
import { clsx } from 'clsx';
import { FileUp, FolderUp } from 'lucide-react';
import { useState } from 'react';
import { toast } from 'sonner';
import {
  addSkills,
  MAX_SOURCE_BYTES,
  type SkillAddition,
  type SkillChoice,
  type SkillSource,
  type SkillSummary,
} from '@/api/skills';
import { formatBytes, plural } from '@/lib/format';
import { asOneFile } from '@/lib/tar';
import { dropped, type Upload } from '@/lib/uploads';
import { useFileDrop } from '@/lib/useFileDrop';
import { useFilePicker } from '@/lib/useFilePicker';
import { Button } from '@/ui/Button';
import { Dialog } from '@/ui/Dialog';
import { Field, FieldRow } from '@/ui/Field';
import { Form } from '@/ui/Form';
import { Scroller } from '@/ui/Scroller';
import { Switch } from '@/ui/Switch';
import { BrokenSkills } from './BrokenSkills';
import { everywhere } from './everywhere';

interface Props {
  title: string;
  /** Without it the dialog asks whether they are for every project. */
  choice?: SkillChoice;
  onClose: () => void;
}

interface Attempt {
  source: Promise<SkillSource>;
  only?: string;
}

/** Takes a folder, an archive, a SKILL.md or a repository, and asks which of several skills. */
export function AddSkills({ title, choice, onClose }: Props) {
  const [everyProject, setEveryProject] = useState(true);
  const [asked, setAsked] = useState<SkillAddition & Attempt>();
  const add = useMutation({
    mutationFn: async ({ source, only }: Attempt) =>
      addSkills(await source, { only, ...(choice ?? (everyProject ? { everyProject } : {})) }),
    onSuccess(addition, { source }) {
      if (addition.added.length === 0) {
        setAsked({ ...addition, source });
        return;
      }
      toast(receipt(addition));
      // What was left out has been shown with the choices, if there were any.
      if (asked || addition.broken.length === 0) onClose();
    },
  });
  const upload = (files: Upload[] | Promise<Upload[]>) => {
    setAsked(undefined);
    add.mutate({ source: Promise.resolve(files).then(packed) });
  };
  const dragging = useFileDrop((transfer) => upload(dropped(transfer)));
  const picker = useFilePicker(upload);

  return (
    <Dialog title={title} onClose={onClose}>
      {asked ? (
        <Choices
          {...asked}
          state={add}
          onCancel={onClose}
          onChoose={(names) => add.mutate({ source: asked.source, only: names.join() })}
        />
      ) : (
        <Form
          action="Add from git"
          state={add}
          onCancel={onClose}
          onSubmit={(field) => add.mutate({ source: Promise.resolve(field('url')) })}
        >
          {!choice && (
            <FieldRow
              label={`For every ${everywhere()}`}
              hint="Otherwise, attach it to agents afterwards."
            >
              <Switch
                label={`For every ${everywhere()}`}
                on={everyProject}
                onChange={setEveryProject}
              />
            </FieldRow>
          )}
          <div
            className={clsx(
              'space-y-3 rounded-xl border border-dashed p-4 text-center',
              dragging ? 'border-accent bg-accent/8' : 'border-edge',
            )}
          >
            <p className="text-muted">Drop a folder, a zip, a tar.gz or a SKILL.md here.</p>
            <div className="flex flex-wrap justify-center gap-2">
              {picker.inputs}
              <Button icon={FolderUp} disabled={add.isPending} onClick={picker.pickFolder}>
                Choose a folder
              </Button>
              <Button icon={FileUp} disabled={add.isPending} onClick={picker.pickFiles}>
                Choose a file
              </Button>
            </div>
          </div>
          <Field
            label="Git URL"
            name="url"
            placeholder="https://github.com/owner/skills"
            hint="A repository, or the address of a folder in it. Agents will follow what a skill says and run its scripts, so add only those that you trust."
          />
          <BrokenSkills broken={add.data?.broken} />
        </Form>
      )}
    </Dialog>
  );
}

function Choices(
  props: SkillAddition & {
    state: { isPending: boolean; error: Error | null };
    onChoose: (names: string[]) => void;
    onCancel: () => void;
  },
) {
  const { choices, broken, state, onChoose, onCancel } = props;
  const [chosen, setChosen] = useState<SkillSummary[]>([]);
  const names = chosen.map(({ name }) => name);
  return (
    <Form
      action={chosen.length > 0 ? `Add ${plural(chosen.length, 'skill')}` : 'Add all'}
      state={state}
      onCancel={onCancel}
      onSubmit={() => onChoose(names.length > 0 ? names : ['*'])}
    >
      <p className="text-muted">It holds {choices.length} skills. Choose some, or add all.</p>
      <Scroller label="Skills to add" className="max-h-72 divide-y rounded-xl border">
        {choices.map((skill) => (
          <label key={skill.name} className="flex items-center gap-3 px-4 py-2.5 hover:bg-tint">
            <input
              type="checkbox"
              checked={chosen.includes(skill)}
              onChange={({ target }) =>
                setChosen(target.checked ? [...chosen, skill] : chosen.filter((it) => it !== skill))
              }
              className="size-4 shrink-0 accent-accent"
            />
            <span className="min-w-0 font-medium wrap-anywhere">
              {skill.name}{' '}
              <span className="line-clamp-2 font-normal text-muted">{skill.description}</span>
            </span>
          </label>
        ))}
      </Scroller>
      <BrokenSkills broken={broken} />
    </Form>
  );
}

function packed(uploads: Upload[]): File {
  const file = asOneFile(uploads.filter(({ path }) => !path.split('/').includes('.git')));
  if (file.size <= MAX_SOURCE_BYTES) return file;
  throw new Error(`That is over ${formatBytes(MAX_SOURCE_BYTES)}. Give the skill’s folder alone.`);
}

function receipt({ added }: SkillAddition): string {
  const [first] = added;
  if (!first || added.length > 1) return `Added ${plural(added.length, 'skill')}`;
  const { name, version, isNew } = first;
  return isNew ? `Added ${name}, version ${version}` : `${name} is unchanged`;
}
