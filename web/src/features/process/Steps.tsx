import {
  closestCenter,
  DndContext,
  type DndContextProps,
  MouseSensor,
  TouchSensor,
} from '@dnd-kit/core';
import { Plus, UserCheck } from 'lucide-react';
import { useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { queryClient } from '@/api/client';
import { type Process, processQuery } from '@/api/process';
import type { Project } from '@/api/types';
import { offerUndo } from '@/shared/undo';
import { Button } from '@/ui/Button';
import { type Draft, type DraftStep, draftOf, keptDraft, newStep } from './draft';
import { Placements } from './Placements';
import { Reviewers } from './Reviewers';
import { placeOf, StepCard } from './StepCard';

const silent = () => undefined;

/** The keyboard needs no dragging: the arrow keys on a handle move its step at once. */
const DRAGGING: DndContextProps = {
  sensors: [
    { sensor: MouseSensor, options: { activationConstraint: { distance: 3 } } },
    { sensor: TouchSensor, options: {} },
  ],
  collisionDetection(drag) {
    const { pointerCoordinates: pointer, collisionRect } = drag;
    const rect = pointer ? { ...collisionRect, top: pointer.y, height: 0 } : collisionRect;
    return closestCenter({ ...drag, collisionRect: rect });
  },
  accessibility: {
    announcements: {
      onDragStart: silent,
      onDragOver: ({ over }) => (over ? `Over step ${placeOf(over) + 1}.` : undefined),
      onDragEnd: silent,
      onDragCancel: silent,
    },
    screenReaderInstructions: { draggable: 'Press the up and down arrows to move this step.' },
  },
};

interface Props {
  project: Project;
  saved: Process;
  draft: Draft;
  onChange: (steps: DraftStep[]) => void;
}

export function Steps({ project, saved, draft: { type, steps }, onChange }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const [moved, setMoved] = useState('');

  /** Draws an edit at once, so that the focus can go to one of the elements that it leaves. */
  function changeAndFocus(next: DraftStep[], selector: string, index: number) {
    flushSync(() => onChange(next));
    frame.current?.querySelectorAll<HTMLElement>(selector)[index]?.focus();
  }
  const toName = (next: DraftStep[], index: number) =>
    changeAndFocus(next, '[name=step], [name=add]', index);
  const add = (isReview: boolean) => toName([...steps, newStep(steps, isReview)], steps.length);

  function move(from: number, to: number) {
    const step = steps[from];
    if (!step || !steps[to] || from === to) return;
    changeAndFocus(steps.toSpliced(from, 1).toSpliced(to, 0, step), '[name=handle]', to);
    setMoved(`${step.name} is now step ${to + 1} of ${steps.length}.`);
  }
  function remove(step: DraftStep, index: number) {
    toName(steps.toSpliced(index, 1), index);
    offerUndo(`Removed step ${index + 1}`, () => putBack(project.id, saved, step, index));
  }

  return (
    <div ref={frame} className="space-y-3">
      <DndContext
        {...DRAGGING}
        onDragEnd={({ active, over }) => over && move(placeOf(active), placeOf(over))}
      >
        <ol aria-label="Steps" className="space-y-4 empty:hidden">
          {steps.map((step, index) => {
            const change = (part: Partial<DraftStep>) =>
              onChange(steps.with(index, { ...step, ...part }));
            return (
              <StepCard
                key={step.key}
                step={step}
                index={index}
                count={steps.length}
                isOrdered={type === 'workflow'}
                onRename={(name) => change({ name })}
                onMove={(to) => move(index, to)}
                onRemove={() => remove(step, index)}
              >
                {step.review ? (
                  <Reviewers
                    project={project.id}
                    review={step.review}
                    onChange={(review) => change({ review })}
                  />
                ) : (
                  <Placements type={type} step={step} saved={saved} onChange={change} />
                )}
              </StepCard>
            );
          })}
        </ol>
      </DndContext>
      <div className="flex flex-wrap gap-2">
        <Button changes name="add" icon={Plus} onClick={() => add(false)}>
          Add a step
        </Button>
        <Button changes icon={UserCheck} onClick={() => add(true)}>
          Add a review
        </Button>
      </div>
      <p aria-live="polite" className="sr-only">
        {moved}
      </p>
    </div>
  );
}

/** Into the process as it is by then, so that later edits stay. */
function putBack(project: string, saved: Process, step: DraftStep, index: number) {
  const kept = keptDraft(project);
  const present =
    kept.get() ?? draftOf(queryClient.getQueryData(processQuery(project).queryKey) ?? saved);
  const { key } = newStep(present.steps, false);
  kept.set({ ...present, steps: present.steps.toSpliced(index, 0, { ...step, key }) });
}
