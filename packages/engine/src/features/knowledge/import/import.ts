import { hash } from 'node:crypto';
import { join } from 'node:path';
import { CarryonError, oneLine, type Place } from '@carryon/core';
import {
  type ImportItem,
  Journal,
  type PlanScope,
  registeredTags,
  registerTag,
  tagOf,
} from '@carryon/memory/internal/knowledge';
import * as z from 'zod';
import { openForWriting } from '../../../library/library.ts';
import type { Services } from '../../../services/services.ts';
import { PageImport } from './pages.ts';
import { Projects } from './projects.ts';
import { type Outcome, SessionImport } from './sessions.ts';

export interface ImportOptions {
  tool: string;
  here: Place;
  /** For the entries and plans of `here`. Other projects' are always personal. */
  scope: PlanScope;
  /** The folder that each project's name means. It is remembered. */
  map: ReadonlyMap<string, string>;
  dryRun: boolean;
}

type Stored = Exclude<ImportItem, { type: 'skipped' }>;

/** All of it is masked. */
export interface ImportReport {
  imported: { type: Stored['type']; source: string; project: string }[];
  /** The handoffs that came in. The next session in `project` is given the one that `isNext`. */
  handoffs: { id: string; project: string; isNext: boolean }[];
  /** How many items were there already. */
  present: number;
  skipped: { source: string; reason: string }[];
  unmapped: { name: string; candidates: string[] }[];
  /** The names in the map that nothing in the tool's store has. */
  unusedNames: string[];
}

/** A name that the user has mapped, or an item that has come in: one that they then delete must not come back. */
const Line = z.union([z.object({ name: z.string(), folder: z.string() }), z.object({ key: z.string() })]);

/** Masks and stores what an importer has read. A second run adds nothing, and a dry run reports what a real one would. */
export async function importItems(
  services: Services,
  items: Iterable<ImportItem>,
  options: ImportOptions,
): Promise<ImportReport> {
  const { archive, shields } = services;
  const { tool, here, dryRun } = options;
  const journal = new Journal(join(shields.home.dataDir, 'imports', `${tool}.jsonl`), Line);
  const lines = journal.lines();
  const done = new Set(lines.flatMap((line) => ('key' in line ? line.key : [])));
  const remembered = lines.flatMap((line) => ('name' in line ? [[line.name, line.folder] as const] : []));
  if (!dryRun) for (const [name, folder] of options.map) journal.add({ name, folder });
  const projects = new Projects(services, { ...options, map: new Map([...remembered, ...options.map]) });
  const sessions = new SessionImport(services, options);
  const pages = new Map<string, PageImport>();

  async function addPage(item: Exclude<Stored, { type: 'session' }>, place: Place): Promise<Outcome> {
    const scope = place.project === here.project ? options.scope : 'personal';
    const into = scope === 'team' ? here : place;
    const target = pages.get(place.project) ?? new PageImport(await openForWriting(services, into), scope, tool);
    pages.set(place.project, target);
    const { origin, source } = item;
    const identity = ['folder' in origin ? place.project : origin, source, item.type === 'tag' && item.tag];
    const key = hash('sha256', JSON.stringify(identity)).slice(0, 24);
    const isThere = item.type === 'tag' ? registeredTags(target.library, scope).has(tagOf(item.tag)) : target.has(item);
    if (isThere || done.has(key)) return 'present';
    if (dryRun) return 'new';
    if (item.type === 'entry') await target.addEntry(item);
    else if (item.type === 'plan') await target.addPlan(item);
    else await registerTag(target.library, scope, item.tag, item.description);
    journal.add({ key });
    return 'new';
  }

  async function add(item: Stored, place: Place | undefined): Promise<Outcome> {
    if (!place) return { skipped: 'Its project is not mapped, and could be one that is excluded.' };
    if (!('global' in item.origin) && (await archive.excludes(place))) return { skipped: 'Its project is excluded.' };
    try {
      return await (item.type === 'session' ? sessions.add(item, place) : addPage(item, place));
    } catch (error) {
      if (!CarryonError.is(error) || !['usage', 'page-invalid', 'write-refused'].includes(error.code)) throw error;
      return { skipped: error.message };
    }
  }

  const report: ImportReport = { imported: [], handoffs: [], present: 0, skipped: [], unmapped: [], unusedNames: [] };
  for (const item of items) {
    if (item.type === 'skipped') {
      report.skipped.push({ source: item.source, reason: item.reason });
      continue;
    }
    const { type, origin } = item;
    const source = type === 'tag' ? item.tag : item.source;
    const place = await projects.of(origin);
    const outcome = await add(item, place);
    if (outcome === 'present') report.present++;
    else if (outcome !== 'new') report.skipped.push({ source, reason: outcome.skipped });
    else report.imported.push({ type, source, project: 'global' in origin ? 'all' : (place?.worktree ?? '') });
    if (outcome === 'new' && place && item.type === 'session' && item.handoff)
      report.handoffs.push({ id: item.id, project: place.worktree, isNext: false });
  }
  const offered = await sessions.offerPending();
  for (const handoff of report.handoffs) handoff.isNext = offered.includes(handoff.id);
  report.unusedNames = [...options.map.keys()].filter((name) => !projects.mapped.has(name));
  for (const target of pages.values()) await target.link();
  report.unmapped = [...projects.unmapped].map(([name, candidates]) => ({ name, candidates }));
  const masked = await archive.masked(report, here);
  return { ...masked, skipped: masked.skipped.map(({ source, reason }) => ({ source, reason: oneLine(reason, 400) })) };
}
