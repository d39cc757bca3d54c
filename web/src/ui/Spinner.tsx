import { clsx } from 'clsx';
import { LoaderCircle } from 'lucide-react';

export function Spinner({ label, className }: { label?: string; className?: string }) {
  const named = label ? { role: 'img', 'aria-label': label } : {};
  return <LoaderCircle {...named} className={clsx('animate-spin', className)} />;
}
