interface Titled {
  harness: string;
  title?: string;
  continues?: string;
  imported?: true;
}

/** What to call a session in a list. */
export function sessionTitle({ harness, title, continues, imported }: Titled): string {
  if (continues) return `Continued: ${continues}`;
  return title || (imported ? `(from ${harness})` : '(carried on with nothing typed)');
}
