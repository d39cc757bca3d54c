import type { SyntheticEvent } from 'react';

/** A submit handler that is given a reader of the form's trimmed text fields. */
export function withFields(submit: (field: (name: string) => string) => void) {
  return (event: SyntheticEvent<HTMLFormElement>) => {
    event.preventDefault();
    const data = new FormData(event.currentTarget);
    submit((name) => {
      const value = data.get(name);
      return typeof value === 'string' ? value.trim() : '';
    });
  };
}
