import { useQuery } from '@tanstack/react-query';
import { Users } from 'lucide-react';
import { useState } from 'react';
import { useMe } from '@/api/session';
import { type Participant, projectPeopleQuery } from '@/api/sharing';
import { PersonRow } from '@/shared/PersonRow';
import { Button } from '@/ui/Button';
import { FormDialog } from '@/ui/FormDialog';
import { Options } from '@/ui/Options';
import { Card } from '@/ui/Section';
import { Loaded } from '@/ui/States';
import { Switch } from '@/ui/Switch';
import type { Review } from './draft';
import { LOCAL } from './local';

const CIRCLES = [
  { value: 'member', label: 'Anyone who takes part', detail: 'Except viewers.' },
  { value: 'admin', label: 'Admins and owners' },
  { value: 'owner', label: 'Owners' },
  { value: 'named', label: 'Named people' },
] as const;

const circleOf = ({ people, role }: Review) =>
  CIRCLES.find(({ value }) => value === role) ?? CIRCLES[people.length > 0 ? 3 : 0];

interface Props {
  project: string;
  review: Review;
  onChange: (review: Review) => void;
}

export function Reviewers({ project, review, onChange }: Props) {
  const query = useQuery(projectPeopleQuery(project));
  const me = useMe();
  const [choosing, setChoosing] = useState(false);
  return (
    <div className="flex min-h-12 items-center gap-2.5 py-1.5 pr-2 pl-4">
      <Loaded query={query}>
        {({ items }) => {
          const able = items.filter(({ role }) => role !== 'viewer');
          const named = able.filter(({ id }) => review.people.includes(id));
          const circle = circleOf(review);
          const names = named.map(({ name }) => name);
          if (circle.value !== 'named') names.unshift(circle.label);
          const isAlone = items.length === 1 && items[0]?.id === me.id;
          const hasLost = named.length < review.people.length;
          return (
            <>
              <Users className="text-muted" />
              <div className="min-w-0 grow wrap-anywhere">
                <p>{isAlone ? 'You decide.' : names.join(', ')}</p>
                {hasLost && (
                  <p className="text-warn">
                    Someone who is named can no longer decide here. Choose the reviewers again.
                  </p>
                )}
              </div>
              {(!isAlone || hasLost) && (
                <Button changes look="quiet" onClick={() => setChoosing(true)}>
                  Choose reviewers
                </Button>
              )}
              {choosing && (
                <Choose
                  people={able}
                  review={review}
                  onChange={onChange}
                  onClose={() => setChoosing(false)}
                />
              )}
            </>
          );
        }}
      </Loaded>
    </div>
  );
}

function Choose(props: Omit<Props, 'project'> & { people: Participant[]; onClose: () => void }) {
  const { people, review, onChange, onClose } = props;
  const me = useMe();
  const [circle, setCircle] = useState(circleOf(review).value);
  const left = review.people.filter((id) => people.some((person) => person.id === id));
  const [named, setNamed] = useState(left.length > 0 ? left : [me.id]);
  return (
    <FormDialog
      title="Who decides"
      action="Done"
      state={LOCAL}
      onSubmit={() => {
        onChange(circle === 'named' ? { people: named } : { people: [], role: circle });
        onClose();
      }}
      onClose={onClose}
    >
      <Options label="Reviewers" options={CIRCLES} value={circle} onChange={setCircle} />
      {circle === 'named' && (
        <Card>
          {people.map((person) => (
            <PersonRow key={person.id} person={person}>
              <Switch
                label={person.name}
                on={named.includes(person.id)}
                // Naming nobody would mean everybody.
                disabled={named.every((id) => id === person.id)}
                onChange={(on) =>
                  setNamed(on ? [...named, person.id] : named.filter((id) => id !== person.id))
                }
              />
            </PersonRow>
          ))}
        </Card>
      )}
      <p className="text-xs text-muted">
        Any one of them decides. If none is left in the project, its admins step in.
      </p>
    </FormDialog>
  );
}
