import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { Files } from 'lucide-react';
import { assetStore, filesQuery } from '@/api/files';
import type { Project } from '@/api/types';
import { FileList } from '@/shared/FileList';
import { Uploader } from '@/shared/Uploader';
import { PageBody } from '@/ui/Page';
import { Changing } from '@/ui/ReadOnly';
import { Section } from '@/ui/Section';
import { Empty, Loaded } from '@/ui/States';
import { AssetView } from './AssetView';
import { useOpenFile } from './useOpenFile';

export function Assets({ project }: { project: Project }) {
  const store = assetStore(project.id);
  const query = useQuery(filesQuery(store));
  const { file } = useOpenFile();
  if (file) {
    return (
      <Loaded query={query}>
        {(files) => (
          <AssetView
            key={file}
            store={store}
            path={file}
            entry={files.find(({ path }) => path === file)}
          />
        )}
      </Loaded>
    );
  }
  return (
    <PageBody>
      <Section
        title="Assets"
        lead="Reference files, kept outside the project’s folder. Chats are told their names, and read them when they need to."
      >
        <Changing>
          <Uploader store={store} />
        </Changing>
        <Loaded query={query}>
          {(files) =>
            files.length > 0 ? (
              <FileList
                store={store}
                files={files}
                name={(path) => (
                  <Link to="." search={{ file: path }} className="link">
                    {path}
                  </Link>
                )}
              />
            ) : (
              <Empty icon={Files} title="No assets yet">
                Add briefs, data or designs. The agent can read and search PDF, Word and Excel files
                too.
              </Empty>
            )
          }
        </Loaded>
      </Section>
    </PageBody>
  );
}
