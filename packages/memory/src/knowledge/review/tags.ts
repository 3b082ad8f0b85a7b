import type { Entry } from '../entries/entry.ts';
import { registeredTags } from '../entries/read.ts';
import { REGISTRY, readRegistry, resemblanceAmong, spellingOf, withoutTag, withTag } from '../entries/tags.ts';
import { HIDDEN } from '../files/names.ts';
import { type Library, SCOPES } from '../library.ts';
import { type Finding, type Fix, groupBy } from './finding.ts';
import { listFix } from './fixes.ts';

/** Tags that are near-duplicates, that no registry lists, or that no entry uses. */
export function tagFindings(library: Library, entries: Entry[]): Finding[] {
  const users = groupBy(entries, ({ tags }) => tags);
  const known = registeredTags(library);
  const standing = (tag: string) => (known.has(tag) ? entries.length : 0) + (users.get(tag)?.length ?? 0);
  const tags = [...users.keys()].sort((a, b) => standing(b) - standing(a) || a.localeCompare(b));
  const ranks = new Map(tags.map((tag, rank) => [tag, rank]));
  const resembling = resemblanceAmong(tags);

  /** For each tag that is only another spelling, the one that is registered, or else used most. */
  const merged = new Map<string, string>();
  const findings = tags.flatMap((tag, rank): Finding[] => {
    const better = resembling(tag).filter((other) => (ranks.get(other) ?? 0) < rank);
    const same = better.find((other) => spellingOf(other) === spellingOf(tag));
    if (same) merged.set(tag, same);
    const rename = (entry: Entry) =>
      listFix(library, entry, 'tags', `Use the tag ${same} for ${tag} in ${entry.id}`, (present) =>
        present.map((each) => (each === tag ? (same ?? tag) : each)),
      );
    const finding = {
      subject: tag,
      detail: `resembles ${better.join(', ')}`,
      fixes: same ? users.get(tag)?.map(rename) : [],
    };
    return better.length > 0 ? [{ type: 'similar-tags', ...finding }] : [];
  });

  for (const scope of SCOPES) {
    const shelf = library.entries[scope];
    const fix = (what: string, change: Fix['change']) => [{ shelf, file: REGISTRY, what, change }];
    const allowed = registeredTags(library, scope);
    const used = new Set(entries.flatMap((entry) => (entry.scope === scope ? entry.tags : [])));
    for (const tag of [...used].filter((each) => !allowed.has(each))) {
      const kept = merged.get(tag) ?? tag;
      const isLeft = allowed.has(kept) || kept.includes(HIDDEN);
      const fixes = isLeft ? [] : fix(`Register the tag ${kept}`, (present) => withTag(present, kept));
      findings.push({ type: 'unregistered-tag', subject: tag, detail: `is not in the ${scope} registry`, fixes });
    }
    // Other projects' entries, which are not in view, may use a global tag.
    if (scope === 'global') continue;
    for (const written of readRegistry(shelf.mask(shelf.readIfPresent(REGISTRY) ?? '')).keys()) {
      const tag = shelf.shown(written);
      if (users.has(tag)) continue;
      const fixes = fix(`Remove the tag ${tag}`, (present = '') => withoutTag(present, written));
      findings.push({
        type: 'unused-tag',
        subject: tag,
        detail: `is in the ${scope} registry, and on no entry`,
        fixes,
      });
    }
  }
  return findings;
}
