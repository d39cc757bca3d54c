import { stored } from './stored';

export const THEMES = [
  { value: 'system', label: 'System' },
  { value: 'light', label: 'Light' },
  { value: 'dark', label: 'Dark' },
] as const;

export const theme = stored<(typeof THEMES)[number]['value']>('theme', 'system');

/** Keeps the page in the chosen theme from now on. */
export function followTheme() {
  const apply = () => (document.documentElement.dataset.theme = theme.get());
  apply();
  theme.subscribe(apply);
}
