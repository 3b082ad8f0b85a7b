import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { CarryonError } from '@carryon/core';
import type { ImportReport } from '@carryon/engine';
import { IMPORTERS, type Importer, isStore, type Surroundings } from '@carryon/importers';
import { usageError } from '../../arguments.ts';
import { agreed } from '../../ask.ts';
import { carryon } from '../../carryon.ts';
import { count, remark, report, table } from '../../output.ts';

export interface ImportFlags {
  from?: string;
  map?: string[];
  scope?: 'personal' | 'team';
  dryRun?: boolean;
  yes?: boolean;
  json?: boolean;
}

const MOST_LISTED = 40;
const NOUNS = { entry: 'note', plan: 'plan', session: 'session record', tag: 'tag' };

async function surroundings(): Promise<Surroundings> {
  return { home: homedir(), worktree: (await carryon.place()).worktree, env: process.env };
}

/** The tools that have data on this machine or in this checkout. */
export async function toolsFound(): Promise<string[]> {
  const around = await surroundings();
  const hasData = (importer: Importer) => {
    try {
      return importer.roots(around).some((root) => isStore(importer, root));
    } catch {
      // Importing from it says what is wrong. An install must not fail for it.
      return false;
    }
  };
  return IMPORTERS.filter(hasData).map(({ name }) => name);
}

function parseMapping(text: string): [name: string, folder: string] {
  const [, name, folder = ''] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  const path = resolve(folder.replace(/^~(?=$|[\\/])/, homedir));
  if (name && statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [name, path];
  throw usageError(`--map ${text} does not name a folder.`, 'Give NAME=FOLDER, as in --map shop=~/code/shop.');
}

export async function importFrom(importer: Importer, flags: ImportFlags): Promise<void> {
  const { from, scope = 'personal', dryRun = false, yes, json } = flags;
  const { name: tool } = importer;
  const map = new Map(flags.map?.map(parseMapping));
  const around = await surroundings();
  const sought = from === undefined ? importer.roots(around) : [resolve(from)];
  const roots = sought.filter((root) => isStore(importer, root));
  if (roots.length === 0)
    throw new CarryonError(
      'path-missing',
      `${tool} has no data in ${sought.join(' or ')}.`,
      'Name its folder with --from.',
    );

  function* items() {
    for (const root of roots) yield* importer.read(root, around);
  }
  const run = (isDry: boolean) => carryon.data.importItems(tool, items(), { scope, map, dryRun: isDry });
  if (!dryRun && !yes) {
    remark(describe(tool, await run(true), true));
    if (!(await agreed(`Import from ${roots.join(' and ')}?`, yes))) {
      remark('Nothing was changed.');
      process.exitCode = 1;
      return;
    }
  }
  const result = await run(dryRun);
  for (const [name, folder] of map) {
    if (result.unusedNames.includes(name))
      remark(`Nothing was moved to ${folder}: ${tool} has no stray project called ${name}.`);
    else if (!dryRun) remark(`What ${tool} calls ${name} now belongs to ${folder}.`);
  }
  report(json, { tool, roots, dryRun, ...result }, () => describe(tool, result, dryRun));
}

function listing(rows: string[][]): string[] {
  const rest = rows.length > MOST_LISTED ? [`  and ${rows.length - MOST_LISTED} more, which --json lists`] : [];
  return rows.length > 0 ? [table(rows.slice(0, MOST_LISTED).map((row) => ['', ...row])), ...rest] : [];
}

function describe(tool: string, result: ImportReport, isDry: boolean): string {
  const { imported, handoffs, present, skipped, unmapped } = result;
  const next = handoffs.filter(({ isNext }) => isNext);
  const counts = Object.entries(NOUNS).flatMap(([type, noun]) => {
    const { length } = imported.filter((item) => item.type === type);
    return length > 0 ? count(length, noun) : [];
  });
  const already = present > 0 ? ` Already there: ${present}.` : '';
  return [
    `${isDry ? 'Would import' : 'Imported'} ${counts.join(', ') || 'nothing new'}.${already}`,
    ...listing(isDry ? imported.map(({ type, source, project }) => [NOUNS[type], source, project]) : []),
    ...(handoffs.length > 0 && !isDry ? ['`carryon replay ID` delivers any of these handoffs:'] : []),
    ...listing(isDry ? [] : handoffs.map(({ id, project }) => [id, project])),
    ...next.map(
      ({ id, project }) => `The next session in ${project} ${isDry ? 'would carry' : 'carries'} on from ${id}.`,
    ),
    ...(skipped.length > 0 ? [`${isDry ? 'Would skip' : 'Skipped'} ${skipped.length}:`] : []),
    ...listing(skipped.map(({ source, reason }) => [`${source}: ${reason}`])),
    ...(unmapped.length > 0
      ? [
          `These names fit no one project, so only --all finds their data until you run \`carryon import ${tool} --map NAME=FOLDER\`:`,
        ]
      : []),
    ...listing(unmapped.map(({ name, candidates }) => [name, candidates.join(' or ')])),
  ].join('\n');
}
