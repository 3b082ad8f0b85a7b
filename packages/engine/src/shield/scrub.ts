import { createHmac } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Place } from '@carryon/core';
import { rules } from '@carryon/shield';
import writeFileAtomic from 'write-file-atomic';
import manifest from '../../package.json' with { type: 'json' };
import type { Services } from '../services.ts';
import { fileNameFor } from '../system/files.ts';
import type { ProjectShield } from './project-shield.ts';
import type { Shields } from './shields.ts';

/** Lists, as keyed digests, the rules and the known values that a project's whole archive has been masked with. */
function scrubbedFile({ home }: Shields, { project, worktree }: Place): string {
  // One for each worktree, as each has secret files of its own, and for each store.
  const store = home.storeFile === home.localFile ? '' : ` ${basename(home.storeFile)}`;
  return join(home.dataDir, 'scrubbed', fileNameFor(`${project} ${worktree}${store}`));
}

function digestsOf({ policy, screen }: ProjectShield): string[] {
  const { key, rules: custom, disabledRules, allow, inlineAllow, knownSettings = [] } = policy;
  const ruleSet = JSON.stringify([manifest.version, rules.length, custom, disabledRules, allow, inlineAllow]);
  // Without the key, a digest of a password could be guessed.
  const values = key
    ? [...screen.masker.sync().knownValues(), ...knownSettings.map(({ before, value }) => before + value)]
    : [];
  return [ruleSet, ...values].map((text) =>
    createHmac('sha256', key ?? '')
      .update(text)
      .digest('hex')
      .slice(0, 16),
  );
}

function record(path: string, digests: string[]): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(path, digests.join('\n'), { mode: 0o600, fsync: false });
}

/** Spares a project's first backfill a second pass: an archive that is empty holds nothing that the shield knows. */
export async function noteIfUnstored({ archive, shields }: Services, shield: ProjectShield): Promise<void> {
  const path = scrubbedFile(shields, shield.place);
  if (existsSync(path) || (await archive.store.sessions({ project: shield.place.project, limit: 1 })).length > 0)
    return;
  record(path, digestsOf(shield));
}

/** Masks a project's archive again if the shield has learned a value or a rule since. Returns how many items changed. */
async function scrub({ archive, shields }: Services, place: Place): Promise<number> {
  const path = scrubbedFile(shields, place);
  for (let changed = 0; ; ) {
    const done = new Set(existsSync(path) ? readFileSync(path, 'utf8').split('\n') : []);
    const known = digestsOf(await shields.of(place));
    const hasLearned = known.some((digest) => !done.has(digest));
    if (hasLearned) changed += await archive.remask(place);
    // What only another process's environment knows is dropped from the list, since this one may have stored it.
    if (hasLearned || known.length < done.size) record(path, known);
    // A new rule can find a value that then has to be masked wherever else it stands.
    if (!hasLearned) return changed;
  }
}

/** {@link scrub} for every worktree in the archive. */
export async function scrubAll(services: Services): Promise<number> {
  const places = new Map(
    (await services.archive.store.sessions()).map((each) => [`${each.project} ${each.worktree}`, each]),
  );
  let changed = 0;
  for (const place of places.values()) changed += await scrub(services, place);
  return changed;
}

const PATIENCE_MS = 300;
const scrubbing = new WeakMap<Services, Promise<unknown>>();

/** Starts a scrub for a live session, which waits for it only briefly. One that is cut short is done again later. */
export async function scrubSoon(services: Services, place: Place): Promise<void> {
  if (scrubbing.has(services)) return;
  const work = services.shields
    .of(place, { thorough: true })
    .then(() => scrub(services, place))
    .finally(() => scrubbing.delete(services));
  scrubbing.set(services, work);
  await Promise.race([work, sleep(PATIENCE_MS, undefined, { ref: false })]);
}
