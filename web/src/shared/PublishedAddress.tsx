import { CopyButton } from '@/ui/CopyButton';

export function PublishedAddress({ url }: { url: string }) {
  return (
    <div className="flex min-w-0 items-center gap-1">
      <a href={url} title={url} target="_blank" rel="noopener noreferrer" className="truncate link">
        {url}
      </a>
      <CopyButton text={url} label="Copy the link" />
    </div>
  );
}
