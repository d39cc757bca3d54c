import { useQuery } from '@tanstack/react-query';
import { useNavigate, useSearch } from '@tanstack/react-router';
import { AppWindow, Unplug } from 'lucide-react';
import { useState } from 'react';
import type { Folder } from '@/api/folders';
import { portsQuery } from '@/api/previews';
import { Preview } from '@/shared/Preview';
import { Button } from '@/ui/Button';
import { BOX } from '@/ui/Field';
import { Picker } from '@/ui/Picker';
import { PickList } from '@/ui/PickList';
import { Empty, Loaded } from '@/ui/States';

/** The servers that run in a folder's boundary. */
export function PreviewPanel({ folder }: { folder: Folder }) {
  const ports = useQuery(portsQuery(folder.id));
  // The first server stays on show, whatever starts or stops later.
  const [first, setFirst] = useState<number>();
  if (first === undefined && ports.data?.length) setFirst(ports.data[0]);
  const { port = first, page = '' } = useSearch({ strict: false });
  return (
    <div className={ports.data ? 'flex min-h-0 grow flex-col' : 'p-3'}>
      <Loaded query={ports}>
        {(ports) => {
          if (port === undefined) return <NoServer />;
          return <Server key={`${port}/${page}`} {...{ folder, port, ports, page }} />;
        }}
      </Loaded>
    </div>
  );
}

function useShowPort() {
  const navigate = useNavigate();
  return (port: number) =>
    void navigate({ to: '.', search: (search) => ({ ...search, port, page: undefined }) });
}

function NoServer() {
  return (
    <Empty icon={AppWindow} title="No server is running">
      Ask the agent to start the development server, or start it in the Terminal, and it shows here.
      To see a page that needs no server, open it in Files.
    </Empty>
  );
}

function Server(props: { folder: Folder; port: number; ports: number[]; page: string }) {
  const { folder, port, ports, page } = props;
  const show = useShowPort();
  // Each Enter loads the page anew, also when the path is the same.
  const [visit, setVisit] = useState({ page, count: 0 });
  if (!ports.includes(port)) {
    const others = ports.map((other) => (
      <Button key={other} onClick={() => show(other)}>
        Show port {other}
      </Button>
    ));
    return (
      <Empty icon={Unplug} title={`Nothing listens on port ${port}`} action={others}>
        The server has stopped, or has not started yet. A job’s output is in the Terminal, unless
        Workstead has restarted since. The preview comes back as soon as it listens.
      </Empty>
    );
  }
  return (
    <Preview folder={folder} target={{ port }} visit={visit} title={`Preview of port ${port}`}>
      <Picker label="Port" look="quiet" shown={`localhost:${port}`}>
        {(close) => (
          <PickList
            label="Ports"
            items={ports.map((port) => ({ id: `${port}`, label: `localhost:${port}`, port }))}
            value={`${port}`}
            onPick={(picked) => {
              close();
              show(picked.port);
            }}
          />
        )}
      </Picker>
      <PathField start={visit.page} onGo={(page) => setVisit({ page, count: visit.count + 1 })} />
    </Preview>
  );
}

function PathField({ start, onGo }: { start: string; onGo: (page: string) => void }) {
  const [typed, setTyped] = useState(`/${start}`);
  return (
    <form
      className="mr-1 min-w-16 grow basis-0"
      onSubmit={(event) => {
        event.preventDefault();
        // A server prints its whole address, which people paste.
        const page = typed.trim().replace(/^(https?:\/\/[^/]*)?\/*/, '');
        setTyped(`/${page}`);
        onGo(page);
      }}
    >
      <input
        aria-label="Path"
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
        autoCapitalize="off"
        autoComplete="off"
        spellCheck={false}
        enterKeyHint="go"
        className={`${BOX} h-8`}
      />
    </form>
  );
}
