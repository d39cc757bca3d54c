import { useQuery } from '@tanstack/react-query';
import { CalendarClock, Plus } from 'lucide-react';
import { useState } from 'react';
import { isRoutine } from '@/api/routines';
import { schedulesQuery } from '@/api/schedules';
import type { Layer } from '@/api/tools';
import { RoutineDialog } from '@/shared/RoutineDialog';
import { Button } from '@/ui/Button';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';
import { RoutineRow } from './RoutineRow';

export function Routines({ folder, layer, lead }: { folder: string; layer: Layer; lead: string }) {
  const query = useQuery({ ...schedulesQuery(folder), select: (all) => all.filter(isRoutine) });
  const [making, setMaking] = useState(false);
  return (
    <Section
      title="Routines"
      lead={lead}
      action={
        <Button changes icon={Plus} onClick={() => setMaking(true)}>
          New routine
        </Button>
      }
    >
      <Loaded query={query}>
        {(routines) => (
          <Card>
            {routines.map((routine) => (
              <RoutineRow key={routine.id} routine={routine} layer={layer} />
            ))}
            {routines.length === 0 && (
              <CardRow
                icon={<CalendarClock className="text-muted" />}
                title="No routines yet"
                detail="Make one here, or ask in a chat: “Every Monday at 9, sum up last week.”"
              />
            )}
          </Card>
        )}
      </Loaded>
      {making && <RoutineDialog folder={folder} layer={layer} onClose={() => setMaking(false)} />}
    </Section>
  );
}
