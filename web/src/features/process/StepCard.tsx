import { type Active, type Over, useDraggable, useDroppable } from '@dnd-kit/core';
import { clsx } from 'clsx';
import { ArrowDown, ArrowUp, GripVertical, Trash2, UserCheck } from 'lucide-react';
import type { KeyboardEvent, ReactNode } from 'react';
import { Badge } from '@/ui/Badge';
import { IconButton } from '@/ui/Button';
import { Menu } from '@/ui/Menu';
import type { DraftStep } from './draft';

const KEYS: Partial<Record<string, number>> = { ArrowUp: -1, ArrowDown: 1 };

/** The line from the step before. */
const LINKED =
  'before:absolute before:-top-4 before:left-[1.35rem] before:h-4 before:w-px before:bg-edge';
/** Where a step that is dragged would land. */
const LANDING = 'after:absolute after:inset-x-0 after:h-0.5 after:rounded-full after:bg-accent';

export const placeOf = ({ data }: Active | Over) => data.current?.index as number;

interface Props {
  step: DraftStep;
  index: number;
  count: number;
  /** Whether the order of steps means anything. */
  isOrdered: boolean;
  onRename: (name: string) => void;
  onMove: (to: number) => void;
  onRemove: () => void;
  children: ReactNode;
}

export function StepCard(props: Props) {
  const { step, index, count, isOrdered, onRename, onMove, onRemove, children } = props;
  const dragged = { id: `step ${step.key}`, data: { index } };
  const { setNodeRef: setPlace, isOver, active } = useDroppable(dragged);
  const { setNodeRef, attributes, listeners, transform, isDragging } = useDraggable(dragged);
  const isFromAbove = active && placeOf(active) < index;

  function onKeyDown(event: KeyboardEvent) {
    const by = KEYS[event.key];
    if (!by) return;
    event.preventDefault();
    onMove(index + by);
  }

  return (
    <li
      ref={setPlace}
      aria-label={`Step ${index + 1}`}
      className={clsx(
        'relative',
        isOrdered && index > 0 && LINKED,
        isOver && !isDragging && [LANDING, isFromAbove ? 'after:-bottom-2' : 'after:-top-2'],
      )}
    >
      <div
        ref={setNodeRef}
        style={{ translate: transform ? `0 ${transform.y}px` : undefined }}
        className={clsx(
          'rounded-xl border bg-surface',
          isDragging && 'relative z-20 opacity-90 shadow-card',
        )}
      >
        <div className="flex items-center gap-1 border-b px-2 py-1.5">
          <IconButton
            {...attributes}
            {...listeners}
            changes
            name="handle"
            icon={GripVertical}
            label="Move step"
            className="cursor-grab! touch-none"
            onKeyDown={onKeyDown}
          />
          {isOrdered && <span className="min-w-3 pl-1 text-muted tabular-nums">{index + 1}</span>}
          <input
            name="step"
            aria-label="Name"
            placeholder="Name this step"
            autoComplete="off"
            value={step.name}
            onChange={({ target }) => onRename(target.value)}
            className="w-0 grow scroll-mb-32 rounded-md px-2 py-1 font-medium enabled:hover:bg-tint pointer-coarse:text-[1rem]"
          />
          {step.review && (
            <Badge>
              <UserCheck /> Review
            </Badge>
          )}
          <Menu
            label="Step actions"
            items={[
              index > 0 && { label: 'Move up', icon: ArrowUp, run: () => onMove(index - 1) },
              index < count - 1 && {
                label: 'Move down',
                icon: ArrowDown,
                run: () => onMove(index + 1),
              },
              { label: 'Remove', icon: Trash2, run: onRemove },
            ].filter((item) => item !== false)}
          />
        </div>
        {children}
      </div>
    </li>
  );
}
