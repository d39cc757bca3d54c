import { useMutation } from '@tanstack/react-query';
import { ArrowDown, ArrowUp, Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { flushSync } from 'react-dom';
import { saveStatuses } from '@/api/board';
import type { Status } from '@/api/types';
import { Button, IconButton } from '@/ui/Button';
import { BOX } from '@/ui/Field';
import { FormDialog } from '@/ui/FormDialog';

/** Where the server puts the cards of a removed status, for as long as it is there. */
const TODO = 'todo';

export function EditStatuses({ statuses, onClose }: { statuses: Status[]; onClose: () => void }) {
  // A new status has no id yet, so each row has a key of its own.
  const [rows, setRows] = useState(statuses.map((status, key) => ({ ...status, key })));
  const save = useMutation({ mutationFn: saveStatuses, onSuccess: onClose });
  const fallback = rows.find(({ id }) => id === TODO) ?? rows[0];

  function add() {
    const key = Math.max(...rows.map((row) => row.key)) + 1;
    flushSync(() => setRows([...rows, { id: '', name: '', key }]));
    document.getElementById(`status-${key}`)?.focus();
  }

  return (
    <FormDialog
      title="Statuses"
      action="Save"
      state={save}
      onSubmit={() => save.mutate(rows.map(({ id, name }) => ({ id, name })))}
      onClose={onClose}
    >
      <p className="text-muted">
        Each is a column of the board. The cards of one that you remove go to {fallback?.name}.
      </p>
      <ol className="space-y-2">
        {rows.map((row, index) => {
          const others = rows.toSpliced(index, 1);
          const named = row.name || 'the new status';
          return (
            <li key={row.key} className="flex items-center gap-0.5">
              <input
                id={`status-${row.key}`}
                aria-label={`Status ${index + 1}`}
                required
                autoComplete="off"
                value={row.name}
                onChange={({ target }) => setRows(rows.with(index, { ...row, name: target.value }))}
                className={`${BOX} mr-1.5 min-w-0`}
              />
              <IconButton
                icon={ArrowUp}
                label={`Move ${named} up`}
                disabled={index === 0}
                onClick={() => setRows(others.toSpliced(index - 1, 0, row))}
              />
              <IconButton
                icon={ArrowDown}
                label={`Move ${named} down`}
                disabled={index === others.length}
                onClick={() => setRows(others.toSpliced(index + 1, 0, row))}
              />
              <IconButton
                icon={Trash2}
                label={`Remove ${named}`}
                disabled={others.length === 0}
                onClick={() => setRows(others)}
              />
            </li>
          );
        })}
      </ol>
      <Button icon={Plus} onClick={add}>
        Add a status
      </Button>
    </FormDialog>
  );
}
