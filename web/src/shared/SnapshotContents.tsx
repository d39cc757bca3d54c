import { type ReactNode, useState } from 'react';
import type { Snapshot } from '@/api/publish';
import { formatBytes, plural } from '@/lib/format';
import { Button } from '@/ui/Button';
import { Scroller } from '@/ui/Scroller';
import { Markdown } from './Markdown';

const AT_ONCE = 200;

/** All that a snapshot holds, and all that it does not. */
export function SnapshotContents({ snapshot }: { snapshot: Snapshot }) {
  const { source, title, files, messages, leftOut } = snapshot;
  const bytes = files.reduce((sum, { size }) => sum + size, 0);
  return (
    <>
      {source.kind === 'chat' ? (
        <>
          <List
            label="What will be published"
            sum={plural(messages.length, 'message')}
            items={messages}
          >
            {({ role, text }) =>
              role === 'user' ? (
                <p className="my-1 ml-auto rounded-lg bg-tint px-3 py-1.5 whitespace-pre-wrap">
                  {text}
                </p>
              ) : (
                <div className="my-1 min-w-0 grow">
                  <Markdown text={text} />
                </div>
              )
            }
          </List>
          <p className="text-xs wrap-anywhere text-muted">
            Its title is “{title}”. The system prompt, notes, memory, reasoning and tool calls stay
            here.
          </p>
        </>
      ) : (
        <List
          label="What will be published"
          sum={`${plural(files.length, 'file')}, ${formatBytes(bytes)}`}
          items={files}
        >
          {({ path, size }) => <Line path={path}>{formatBytes(size)}</Line>}
        </List>
      )}
      {leftOut.length > 0 && (
        <List label="Left out" sum={leftOut.length.toLocaleString('en')} items={leftOut}>
          {({ path, why }) => <Line path={path}>{why}</Line>}
        </List>
      )}
    </>
  );
}

interface ListProps<Item> {
  label: string;
  sum: string;
  items: Item[];
  children: (item: Item) => ReactNode;
}

function List<Item>({ label, sum, items, children }: ListProps<Item>) {
  const [shown, setShown] = useState(AT_ONCE);
  return (
    <div className="space-y-1.5">
      <p className="flex items-baseline justify-between gap-3 font-medium">
        {label} <span className="text-xs font-normal text-muted">{sum}</span>
      </p>
      <Scroller label={label} className="max-h-[32dvh] rounded-lg border bg-sunken px-3 py-2">
        {items.length === 0 && <p className="text-muted">Nothing.</p>}
        <ul>
          {items.slice(0, shown).map((item, index) => (
            <li
              key={index}
              className="flex items-baseline justify-between gap-3 py-0.5 wrap-anywhere"
            >
              {children(item)}
            </li>
          ))}
        </ul>
        {shown < items.length && (
          <Button look="quiet" onClick={() => setShown(shown * 3)}>
            Show more
          </Button>
        )}
      </Scroller>
    </div>
  );
}

function Line({ path, children }: { path: string; children: string }) {
  return (
    <>
      <span className="min-w-0 font-mono text-xs">{path}</span>
      <span className="max-w-1/2 shrink-0 text-right text-xs text-muted">{children}</span>
    </>
  );
}
