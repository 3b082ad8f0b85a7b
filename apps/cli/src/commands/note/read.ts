import { allLibraries, entryText } from '@carryon/engine/internal/knowledge';
import {
  earlierVersions,
  findEntry,
  type Kind,
  listEntries,
  registeredTags,
  SCOPES,
  type Scope,
  type Status,
  tagsOf,
} from '@carryon/memory/internal/knowledge';
import { reportHistory } from '../../history-output.ts';
import { withLibrary } from '../../library.ts';
import { remark, report, table } from '../../output.ts';

interface ListFlags {
  kind?: Kind;
  status?: Status;
  scope?: Scope;
  tag?: string[];
  all?: boolean;
  json?: boolean;
}

export function list({ kind, status, scope, tag = [], all, json }: ListFlags): Promise<void> {
  return withLibrary(async (here, services) => {
    const libraries = all ? await allLibraries(services, await services.places.of(process.cwd())) : [here];
    const scopes = scope ? [scope] : SCOPES;
    const listed = libraries.map((library, index) =>
      listEntries(library, index === 0 ? scopes : scopes.filter((each) => each !== 'global')),
    );
    const wanted = tag.flatMap(tagsOf);
    const entries = listed
      .flatMap((each) => each.entries)
      .filter((entry) => entry.kind === (kind ?? entry.kind) && entry.status === (status ?? entry.status))
      .filter(({ tags }) => wanted.every((each) => tags.includes(each)))
      .sort((a, b) => b.updated.localeCompare(a.updated))
      .map(({ body, ...entry }) => entry);
    const problems = listed.flatMap((each) => each.problems);
    for (const problem of problems) remark(`carryon: ${problem}`);

    const rows = entries.map((entry) => [
      all ? entry.path : entry.id,
      entry.status,
      entry.updated,
      [entry.title, ...entry.tags.map((each) => `#${each}`), ...(entry.model ? ['(model-written)'] : [])].join(' '),
    ]);
    const head = [all ? 'FILE' : 'ID', 'STATUS', 'UPDATED', 'TITLE'];
    const text = rows.length > 0 ? table([head, ...rows]) : 'No entries. `carryon note new` writes one.';
    await reportHistory(services, json, { entries, problems }, { text, ids: entries.map(({ id }) => id) });
  });
}

export function show(id: string, { json }: { json?: boolean }): Promise<void> {
  return withLibrary(async (library, services) => {
    const entry = findEntry(library, id);
    const versions = earlierVersions(library, entry);
    const text = [entryText(entry), ...versions.map((path) => `An earlier version: ${path}`)].join('\n\n');
    await reportHistory(services, json, { entry, versions }, { text, ids: [entry.id] });
  });
}

export function listTags({ scope, json }: { scope?: Scope; json?: boolean }): Promise<void> {
  return withLibrary((library) => {
    const registry = registeredTags(library, scope);
    const counts = new Map([...registry.keys()].map((tag) => [tag, 0]));
    for (const tag of listEntries(library, scope && [scope]).entries.flatMap((entry) => entry.tags))
      counts.set(tag, (counts.get(tag) ?? 0) + 1);
    const tags = [...counts]
      .sort(([a], [b]) => a.localeCompare(b))
      .map(([tag, entries]) => ({ tag, entries, registered: registry.has(tag), description: registry.get(tag) }));
    const rows = tags.map(({ tag, entries, description = '(not registered)' }) => [tag, String(entries), description]);
    report(json, { tags }, () => (rows.length > 0 ? table([['TAG', 'ENTRIES', ''], ...rows]) : 'No tags yet.'));
  });
}
