import type { EntryChange, EntryContent, RecordRequest } from '@carryon/engine';
import { describeRecorded } from '@carryon/engine/text';
import type { Kind, Saved, Scope } from '@carryon/memory/knowledge';
import { carryon } from '../../carryon.ts';
import { givenText, usersEditor } from '../../editor.ts';
import { remark, report } from '../../output.ts';

interface Flags extends Pick<EntryContent, 'title' | 'status' | 'see' | 'ref' | 'pin'> {
  body?: string;
  file?: string;
  tag?: string[];
  json?: boolean;
}

async function contentOf<More extends Flags>({ body, file, tag, json: _, ...rest }: More) {
  return { ...rest, text: await givenText({ body, file }), source: file, tags: tag, editor: await usersEditor() };
}

function reportSaved({ entry, remarks }: Saved, json: boolean | undefined, done: string): void {
  for (const text of remarks) remark(text);
  const commit = entry.scope === 'team' ? ' Commit it to share it.' : '';
  report(json, { entry, remarks }, () => `${done} ${entry.id}, in ${entry.path}.${commit}`);
}

export async function newEntry(flags: Flags & { kind?: Kind; scope?: Scope }): Promise<void> {
  reportSaved(await carryon.notes.create(await contentOf(flags)), flags.json, 'Wrote');
}

export async function editEntry(id: string, flags: Flags & Pick<EntryChange, 'untag' | 'checked'>): Promise<void> {
  reportSaved(await carryon.notes.edit(id, await contentOf(flags)), flags.json, 'Saved');
}

export async function supersede(id: string, successorId: string | undefined, flags: Flags): Promise<void> {
  const { entry, successor } = await carryon.notes.supersede(id, successorId ?? (await contentOf(flags)));
  report(flags.json, { entry, successor }, () => `${successor.id} has taken the place of ${entry.id}.`);
}

export async function share(id: string, { json }: { json?: boolean }): Promise<void> {
  reportSaved(await carryon.notes.share(id), json, 'It is now');
}

export async function recordLesson({ tag: tags, json, ...lesson }: RecordRequest & Pick<Flags, 'tag' | 'json'>) {
  const recorded = await carryon.notes.record({ ...lesson, tags });
  report(json, recorded, () => describeRecorded(recorded, { update: '--update ID', new: '--new' }));
  if (recorded.outcome === 'similar') process.exitCode = 1;
}

export async function addTag(name: string, description: string, flags: { scope?: Scope; json?: boolean }) {
  const { scope = 'personal', json } = flags;
  const { tag, remarks } = await carryon.notes.addTag(name, description, scope);
  for (const text of remarks) remark(text);
  report(json, { tag, scope, remarks }, () => `${tag} is in the ${scope} registry.`);
}
