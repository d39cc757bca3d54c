import { useQuery } from '@tanstack/react-query';
import { type Timing, timesQuery } from '@/api/schedules';

/** A timing that may not be saved yet, in plain words, or what is wrong with it. */
export function TimingWords({ timing }: { timing: Timing }) {
  const { data, error } = useQuery(timesQuery(timing));
  return error ? <span className="text-warn">{error.message}</span> : (data?.words ?? '…');
}
