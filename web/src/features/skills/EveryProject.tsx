import { use } from 'react';
import { markSkill } from '@/api/skills';
import { everywhere } from '@/shared/everywhere';
import type { AnySkill } from '@/shared/SkillControls';
import { useAction } from '@/shared/useAction';
import { ReadOnly } from '@/ui/ReadOnly';
import { Switch } from '@/ui/Switch';

export function EveryProject({ skill: { name, everyProject = false } }: { skill: AnySkill }) {
  const mark = useAction((on: boolean) => markSkill(name, on), 'skills');
  return (
    <Switch
      label={`${name} for every ${everywhere()}`}
      on={everyProject}
      disabled={use(ReadOnly)}
      onChange={mark.mutate}
    />
  );
}
