import { useInfiniteQuery } from '@tanstack/react-query';
import { restore, trashQuery } from '@/api/trash';
import { useAction } from '@/shared/useAction';
import { Ago } from '@/ui/Ago';
import { Button } from '@/ui/Button';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded, ShowMore } from '@/ui/States';

export function Trash() {
  const query = useInfiniteQuery(trashQuery);
  const bringBack = useAction(restore);
  return (
    <Section title="Trash">
      <Loaded query={query}>
        {(items) => (
          <Card>
            {items.length === 0 && (
              <CardRow
                title="The trash is empty"
                detail="Chats that you delete can be restored here."
              />
            )}
            {items.map(({ id, name, deletedAt }) => (
              <CardRow
                key={id}
                title={name}
                detail={
                  <>
                    Deleted <Ago time={deletedAt} />
                  </>
                }
              >
                <Button aria-label={`Restore ${name}`} onClick={() => bringBack.mutate(id)}>
                  Restore
                </Button>
              </CardRow>
            ))}
          </Card>
        )}
      </Loaded>
      <ShowMore query={query} />
    </Section>
  );
}
