import { useQuery } from '@tanstack/react-query';
import { clsx } from 'clsx';
import { ImageOff } from 'lucide-react';
import { useState } from 'react';
import { type MadeFile, madeFileQuery } from '@/api/media';
import { extensionOf } from '@/lib/paths';
import { useBlobSource } from '@/lib/useBlobSource';
import { Loading } from '@/ui/States';

const TYPES = new Map([
  ['png', 'image/png'],
  ['jpg', 'image/jpeg'],
  ['jpeg', 'image/jpeg'],
  ['webp', 'image/webp'],
  ['gif', 'image/gif'],
  ['mp4', 'video/mp4'],
  ['webm', 'video/webm'],
]);

interface Props {
  file: MadeFile;
  label: string;
  /** It must set a height, so that nothing moves when the bytes arrive. */
  className: string;
}

/** A picture or a video that a run made. */
export function MadeMedia({ file, label, className }: Props) {
  const { data, error } = useQuery(madeFileQuery(file));
  const [broken, setBroken] = useState<Blob>();
  const type = TYPES.get(extensionOf(file.path));
  const source = useBlobSource(data, type);
  if (data && type && data !== broken) {
    const shown = { ref: source, className, onError: () => setBroken(data) };
    if (type.startsWith('image/')) return <img {...shown} alt={label} />;
    // eslint-disable-next-line jsx-a11y/media-has-caption -- No model gives captions with its video.
    return <video {...shown} aria-label={label} controls playsInline />;
  }
  const problem = data ? `This browser cannot show ${file.path}.` : error?.message;
  return (
    <span className={clsx(className, 'flex aspect-4/3 bg-sunken p-3 text-center text-muted')}>
      {problem ? (
        <span className="m-auto wrap-anywhere">
          <ImageOff className="mx-auto mb-2" />
          {problem}
        </span>
      ) : (
        <Loading />
      )}
    </span>
  );
}
