import { updateProject } from '@/api/projects';
import type { Snapshot } from '@/api/publish';
import type { Project } from '@/api/types';
import { Button } from '@/ui/Button';
import { Notice } from '@/ui/Notice';
import { useAction } from './useAction';

const BUILD_FOLDERS = ['dist', 'build', 'out', '_site'];

interface Props {
  project: Project;
  files: Snapshot['files'];
  onChanged: () => void;
}

/** Warns of a publish folder that holds no finished site, and offers the one below it that does. */
export function BuiltFolder({ project, files, onChanged }: Props) {
  const has = (path: string) => files.some((file) => file.path === path);
  const built = BUILD_FOLDERS.find((name) => has(`${name}/index.html`));
  const choose = useAction(async (name: string) => {
    await updateProject(project.id, { publish: `./${project.publish}/${name}` });
    onChanged();
  });
  if (!built && has('index.html')) return null;
  const action = built && (
    <Button busy={choose.isPending} onClick={() => choose.mutate(built)}>
      Use {built}
    </Button>
  );
  return (
    <Notice tone="warn" action={action}>
      {built
        ? `The site seems to have been built into \`${built}\`. This would publish all around it too.`
        : 'This folder has no `index.html`, so visitors get no first page. Choose the folder that the site was built into.'}
    </Notice>
  );
}
