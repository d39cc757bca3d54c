import { useState } from 'react';
import { type Process as Saved, useProcess } from '@/api/process';
import type { Project } from '@/api/types';
import { useStored } from '@/lib/stored';
import { Button } from '@/ui/Button';
import { Notice, withCode } from '@/ui/Notice';
import { PageBody } from '@/ui/Page';
import { Loaded } from '@/ui/States';
import { Beginning } from './Beginning';
import { draftOf, keptDraft, newStep } from './draft';
import { Editor } from './Editor';
import { useImport } from './useImport';

export function Process({ project }: { project: Project }) {
  const query = useProcess(project.id);
  return (
    <PageBody>
      <Loaded query={query}>
        {(saved) => <Body key={project.id} project={project} saved={saved} />}
      </Loaded>
    </PageBody>
  );
}

function Body({ project, saved }: { project: Project; saved: Saved }) {
  const kept = keptDraft(project.id);
  const draft = useStored(kept);
  const [notes, setNotes] = useState<string[]>([]);
  const importer = useImport(project.id, saved, setNotes);
  return (
    <>
      {notes.length > 0 && (
        <Notice tone="info" action={<Button onClick={() => setNotes([])}>Got it</Button>}>
          {notes.map((note) => (
            <p key={note}>{withCode(note)}</p>
          ))}
        </Notice>
      )}
      {draft || saved.steps.length > 0 ? (
        <Editor project={project} saved={saved} importer={importer} />
      ) : (
        <Beginning
          importer={importer}
          onBlank={() => kept.set({ ...draftOf(saved), steps: [newStep([], false)] })}
        />
      )}
      {importer.parts}
    </>
  );
}
