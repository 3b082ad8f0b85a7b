import type { EntryFilter } from '@carryon/engine';
import { carryon } from '../../carryon.ts';
import { reportHistory } from '../../history-output.ts';
import { complain, report, table } from '../../output.ts';

export async function list({ tag: tags, json, ...filter }: EntryFilter & { tag?: string[]; json?: boolean }) {
  const { entries, problems } = await carryon.notes.list({ ...filter, tags });
  for (const problem of problems) complain(problem);
  const rows = entries.map((entry) => [
    filter.all ? entry.path : entry.id,
    entry.status,
    entry.updated,
    [entry.title, ...entry.tags.map((each) => `#${each}`), ...(entry.model ? ['(model-written)'] : [])].join(' '),
  ]);
  const head = [filter.all ? 'FILE' : 'ID', 'STATUS', 'UPDATED', 'TITLE'];
  const text = rows.length > 0 ? table(rows, { head }) : 'No entries. `carryon note new` writes one.';
  await reportHistory(
    json,
    { entries, problems },
    text,
    entries.map(({ id }) => id),
  );
}

export async function show(id: string, { json }: { json?: boolean }): Promise<void> {
  const { entry, versions, text } = await carryon.notes.show(id);
  const whole = [text, ...versions.map((path) => `An earlier version: ${path}`)].join('\n\n');
  await reportHistory(json, { entry, versions }, whole, [entry.id]);
}

export async function listTags({ scope, json }: Pick<EntryFilter, 'scope'> & { json?: boolean }): Promise<void> {
  const tags = await carryon.notes.tags(scope);
  const rows = tags.map(({ tag, entries, description = '(not registered)' }) => [tag, String(entries), description]);
  report(json, { tags }, () =>
    rows.length > 0 ? table(rows, { head: ['TAG', 'ENTRIES', 'MEANING'] }) : 'No tags yet.',
  );
}
