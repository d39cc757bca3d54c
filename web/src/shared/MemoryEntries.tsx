import { useInfiniteQuery, type UseInfiniteQueryResult, useMutation } from '@tanstack/react-query';
import { BookMarked, Plus, SearchX } from 'lucide-react';
import { type ComponentProps, type ReactNode, useState } from 'react';
import { addEntry, entriesQuery, type Entry } from '@/api/memory';
import { useSettled } from '@/lib/useSettled';
import { Button } from '@/ui/Button';
import { BOX, Field, LongField } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';
import { Card, Section } from '@/ui/Section';
import { Empty, Loaded, ShowMore } from '@/ui/States';
import { Switch } from '@/ui/Switch';
import { MemoryEntry } from './MemoryEntry';

interface Props {
  /** With none, the person's own memory. */
  project?: string;
  title: string;
  lead: string;
}

/** The entries of one memory. They can be added to and corrected, and never edited. */
export function MemoryEntries({ project, title, lead }: Props) {
  const [typed, setTyped] = useState('');
  const [retired, setRetired] = useState(false);
  const [writing, setWriting] = useState<{ corrects?: Entry }>();
  const q = useSettled(typed.trim());
  const query = useInfiniteQuery(entriesQuery(project, q, retired));
  return (
    <Section
      title={title}
      lead={lead}
      action={
        <Button changes icon={Plus} onClick={() => setWriting({})}>
          Add an entry
        </Button>
      }
    >
      <div role="search" className="flex items-center gap-x-4 gap-y-2 pb-1 max-sm:flex-wrap">
        <input
          type="search"
          aria-label="Search memory"
          placeholder="See what a message would recall…"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
          className={BOX}
        />
        <ShowRetired on={retired && !q} disabled={!!q} onChange={setRetired} />
      </div>
      <EntryList query={query} onCorrect={(corrects) => setWriting({ corrects })}>
        {q ? (
          <Empty icon={SearchX} title="Nothing would be recalled">
            No live entry bears on these words. Try others.
          </Empty>
        ) : (
          <Empty icon={BookMarked} title="Nothing is remembered yet">
            Choices and obstacles arrive here as agents work. You can add a decision yourself.
          </Empty>
        )}
      </EntryList>
      {writing && (
        <Writing
          {...writing}
          title="Add an entry"
          takesCues
          save={(entry) => addEntry(project, entry)}
          onClose={() => setWriting(undefined)}
        />
      )}
    </Section>
  );
}

interface ListProps {
  query: UseInfiniteQueryResult<Entry[]>;
  onCorrect: (entry: Entry) => void;
  onWithdraw?: (entry: Entry) => void;
  /** Shown while there are none. */
  children: ReactNode;
}

export function EntryList({ query, onCorrect, onWithdraw, children }: ListProps) {
  return (
    <>
      <Loaded query={query}>
        {(entries) =>
          entries.length > 0 ? (
            <Card>
              {entries.map((entry) => (
                <MemoryEntry
                  key={entry.id}
                  entry={entry}
                  onCorrect={() => onCorrect(entry)}
                  onWithdraw={onWithdraw && (() => onWithdraw(entry))}
                />
              ))}
            </Card>
          ) : (
            children
          )
        }
      </Loaded>
      <ShowMore query={query} />
    </>
  );
}

export function ShowRetired(props: Omit<ComponentProps<typeof Switch>, 'label'>) {
  return (
    <div className="flex shrink-0 items-center gap-2 text-muted">
      <Switch label="Show retired" {...props} />
      Show retired
    </div>
  );
}

interface WritingProps {
  /** For an entry that corrects none. */
  title: string;
  corrects?: Entry;
  /** Its memory is searched, and not read whole. */
  takesCues?: boolean;
  save: (entry: { text: string; cues?: string[]; retires?: string }) => Promise<void>;
  onClose: () => void;
}

export function Writing({ title, corrects, takesCues, save, onClose }: WritingProps) {
  const add = useMutation({
    mutationFn: save,
    onSuccess: onClose,
  });
  return (
    <FormDialog
      title={corrects ? 'Correct an entry' : title}
      action={corrects ? 'Replace' : 'Add'}
      state={add}
      onSubmit={(field) =>
        add.mutate({
          text: field('text'),
          cues: takesCues ? field('cues').split(',') : [],
          retires: corrects?.id,
        })
      }
      onClose={onClose}
    >
      <LongField
        autoFocus
        name="text"
        label={corrects ? 'What holds instead' : 'What to remember'}
        defaultValue={corrects?.text}
        hint={`${corrects ? 'The old entry is retired, and stays on record.' : 'It can be corrected later, but never deleted.'} No agent can retire yours.`}
      />
      {takesCues && (
        <Field
          optional
          name="cues"
          label="Other words to find it by"
          defaultValue={corrects?.cues.join(', ')}
          hint="Up to 12, with commas between."
        />
      )}
    </FormDialog>
  );
}
