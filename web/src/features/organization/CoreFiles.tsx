import { useMutation, useQuery } from '@tanstack/react-query';
import { Plus } from 'lucide-react';
import { useState } from 'react';
import { coreChangesQuery, driveStore, resetCoreFile, writeCoreFile } from '@/api/drive';
import { readFile } from '@/api/files';
import { useMe } from '@/api/session';
import { offerUndo } from '@/shared/undo';
import { useAction } from '@/shared/useAction';
import { Ago } from '@/ui/Ago';
import { Button } from '@/ui/Button';
import { Field, LongField } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';

interface Draft {
  path: string;
  text: string;
}

const WORDS = {
  added: { did: 'Added', undo: 'Remove', undid: 'Removed' },
  modified: { did: 'Changed', undo: 'Reset', undid: 'Reset' },
  deleted: { did: 'Deleted', undo: 'Bring back' },
};

/** How the install's owner has changed the core layer. */
export function CoreFiles() {
  const query = useQuery(coreChangesQuery);
  const store = driveStore(useMe().orgId);
  const textOf = async (path: string) => (await readFile(store, path.slice(1))).text();
  const [draft, setDraft] = useState<Draft>();
  const edit = useAction(async (path: string) => setDraft({ path, text: await textOf(path) }));
  const reset = useAction(async ({ path, change }: NonNullable<typeof query.data>[number]) => {
    if (change === 'deleted') return resetCoreFile(path);
    const text = await textOf(path);
    await resetCoreFile(path);
    offerUndo(`${WORDS[change].undid} ${path}`, () => writeCoreFile(path, text));
  });

  return (
    <Section
      title="Your core files"
      lead="Those that you added or changed. All others follow each new release."
      action={
        <Button icon={Plus} onClick={() => setDraft({ path: '/skills/', text: '' })}>
          Add a core file
        </Button>
      }
    >
      <Loaded query={query}>
        {(files) =>
          files.length > 0 && (
            <Card>
              {files.map((file) => (
                <CardRow
                  key={file.path}
                  title={file.path}
                  detail={
                    <>
                      {WORDS[file.change].did} · <Ago time={file.modifiedAt} />
                    </>
                  }
                >
                  <div className="flex">
                    {file.change !== 'deleted' && (
                      <Button look="quiet" onClick={() => edit.mutate(file.path)}>
                        Edit
                      </Button>
                    )}
                    <Button look="quiet" onClick={() => reset.mutate(file)}>
                      {WORDS[file.change].undo}
                    </Button>
                  </div>
                </CardRow>
              ))}
            </Card>
          )
        }
      </Loaded>
      {draft && <CoreFileDialog {...draft} onClose={() => setDraft(undefined)} />}
    </Section>
  );
}

function CoreFileDialog({ path, text, onClose }: Draft & { onClose: () => void }) {
  const save = useMutation({
    mutationFn: (typed: Draft) => writeCoreFile(typed.path, typed.text),
    onSuccess: onClose,
  });
  return (
    <FormDialog
      title="Core file"
      action="Save for every drive"
      state={save}
      onSubmit={(field) => save.mutate({ path: field('path'), text: `${field('text')}\n` })}
      onClose={onClose}
    >
      <Field
        label="Path"
        name="path"
        hint="In /skills or /system, as in /skills/review/SKILL.md. It replaces a core file of that path."
        defaultValue={path}
        autoFocus
        autoCapitalize="off"
        spellCheck={false}
      />
      <LongField label="Text" name="text" rows={12} defaultValue={text} />
    </FormDialog>
  );
}
