import { linesOf } from '@carryon/core/internal';
import type { Archive } from '../archive.ts';
import { fixOf, type KnownFix } from '../views/fixes.ts';
import { episodesFrom } from '../work/episodes.ts';
import { faultsIn } from '../work/faults.ts';
import { hasId } from '../work/forms.ts';
import { endsWithPath, findEvents, visibleSession } from '../work/lookup.ts';
import { type Asker, isRejected, recalledInto, rejectedIn } from './context.ts';

/** How many events the index is asked for, and how many earlier failures among them are looked into. */
const CANDIDATES = 40;
const FAILURES_TRIED = 8;
const FAULTS_TRIED = 3;

/** The latest time that another session of the project met an error in `output` and got past it. It is given once. */
export async function findKnownFix(
  archive: Archive,
  output: string,
  { place, sessionId, agent }: Asker,
): Promise<KnownFix | undefined> {
  const { store } = archive;
  const mask = await archive.maskOf(place);
  for (const { key, isLocated } of faultsIn(linesOf(output)).slice(0, FAULTS_TRIED)) {
    const results = await findEvents(
      archive,
      { project: place.project },
      { kind: 'result', words: key, limit: CANDIDATES },
    );
    const failures = results
      .filter(
        (result) => result.sessionId !== sessionId && faultsIn(linesOf(result.text)).some((each) => each.key === key),
      )
      .slice(0, FAILURES_TRIED);
    if (failures.length === 0) continue;
    const told = await recalledInto(store, { sessionId, agent });
    if (failures.some(({ id }) => told.has(id))) return undefined;
    const rejected = await rejectedIn(archive, place.project);
    for (const failure of failures) {
      const [call] = await store.findEvents(failure.call, 1);
      const episode = call && (await episodesFrom(store, call, mask)).find(({ fault }) => fault.key === key);
      if (!episode || isRejected(rejected, episode)) continue;
      // An address that was put right is no help with another address.
      if (hasId(episode.culprit)) continue;
      const session = await visibleSession(archive, failure.sessionId);
      const fix = session && fixOf(episode, session, mask);
      // Whoever is told by a compiler or a linter where an error is needs no telling that an edit there mends it.
      const { file = '' } = episode.fault;
      if (fix && !(isLocated && fix.files.some((path) => endsWithPath(path, file)))) return fix;
    }
  }
  return undefined;
}
