import { useQuery } from '@tanstack/react-query';
import { Link, useParams } from '@tanstack/react-router';
import { Globe, Plug, Plus, SquareTerminal } from 'lucide-react';
import { useState } from 'react';
import { type Connector, connectorsQuery } from '@/api/connectors';
import { hasProjects } from '@/api/parts';
import { plural } from '@/lib/format';
import { NotFound, PageState } from '@/shared/PageState';
import { Button } from '@/ui/Button';
import { Page, PageBody } from '@/ui/Page';
import { Card, LINK_ROW, Tile } from '@/ui/Section';
import { Empty } from '@/ui/States';
import { CallbackPage } from './CallbackPage';
import { ConnectorPage } from './ConnectorPage';
import { AddDialog } from './Dialogs';
import { serverLine, State, toConnector } from './State';

export function ConnectorsPage() {
  const { connector: key } = useParams({ from: '/shell/connectors/{-$connector}' });
  const { data: connectors, error, refetch } = useQuery(connectorsQuery);
  if (key === 'callback') return <CallbackPage />;
  if (!connectors) return <PageState what="page" error={error} retry={refetch} />;
  if (key === undefined) return <List connectors={connectors} />;
  const connector = connectors.find(({ id, slug }) => key === id || key === slug);
  if (!connector) return <NotFound what="connector" />;
  return <ConnectorPage key={connector.id} connector={connector} />;
}

function List({ connectors }: { connectors: Connector[] }) {
  const [adding, setAdding] = useState(false);
  const add = (
    <Button changes look="primary" icon={Plus} onClick={() => setAdding(true)}>
      Add connector
    </Button>
  );
  return (
    <Page title="Connectors" actions={connectors.length > 0 && add}>
      {connectors.length === 0 ? (
        <Empty icon={Plug} title="No connectors yet" action={add}>
          A connector is an MCP server. It gives agents tools for your issue tracker, your database
          or a browser.
        </Empty>
      ) : (
        <PageBody>
          <div className="space-y-4">
            <p className="text-muted">
              A connector is an MCP server. Its tools reach the {hasProjects() && 'projects and '}
              homes that choose it.
            </p>
            <Card>
              {connectors.map((connector) => (
                <Row key={connector.id} connector={connector} />
              ))}
            </Card>
          </div>
        </PageBody>
      )}
      {adding && <AddDialog onClose={() => setAdding(false)} />}
    </Page>
  );
}

function Row({ connector }: { connector: Connector }) {
  const { name, description, server, tools } = connector;
  return (
    <Link {...toConnector(connector.slug)} className={LINK_ROW}>
      <Tile>{server.type === 'http' ? <Globe /> : <SquareTerminal />}</Tile>
      <div className="min-w-0 grow">
        <p className="truncate font-medium">{name}</p>
        <p className="truncate text-muted">
          {tools.length > 0 && `${plural(tools.length, 'tool')} · `}
          {description || serverLine(connector)}
        </p>
      </div>
      <State connector={connector} />
    </Link>
  );
}
