const LOCALE = 'en';
const compact = new Intl.NumberFormat(LOCALE, { notation: 'compact', maximumFractionDigits: 1 });
const relative = new Intl.RelativeTimeFormat(LOCALE, { numeric: 'auto' });

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const SPANS = [
  ['year', 365 * DAY],
  ['month', 30 * DAY],
  ['day', DAY],
  ['hour', HOUR],
  ['minute', MINUTE],
] as const;

export function formatCount(count: number): string {
  return compact.format(count);
}

export function plural(count: number, noun: string, many = `${noun}s`): string {
  return `${count.toLocaleString(LOCALE)} ${count === 1 ? noun : many}`;
}

/** Only a run that was free reads as $0: an unknown or tiny cost never does. */
export function formatCost(usd: number | null | undefined): string {
  if (usd == null) return 'cost unknown';
  if (usd === 0) return '$0';
  if (usd < 0.001) return '<$0.001';
  return `$${usd.toFixed(usd < 0.1 ? 3 : 2)}`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  if (bytes < 1024 ** 2) return `${Math.round(bytes / 1024)} KB`;
  if (bytes < 1000 * 1024 ** 2) return `${compact.format(bytes / 1024 ** 2)} MB`;
  if (bytes < 1000 * 1024 ** 3) return `${compact.format(bytes / 1024 ** 3)} GB`;
  return `${compact.format(bytes / 1024 ** 4)} TB`;
}

export function formatAgo(time: string, now: number): string {
  const elapsed = now - Date.parse(time);
  const span = SPANS.find(([, length]) => elapsed >= length);
  return span ? relative.format(-Math.floor(elapsed / span[1]), span[0]) : 'just now';
}

/** `provider/name` as its two parts. The name may hold slashes of its own. */
export function splitModel(model: string): { provider: string; name: string } {
  const slash = model.indexOf('/');
  return { provider: model.slice(0, Math.max(slash, 0)), name: model.slice(slash + 1) };
}
