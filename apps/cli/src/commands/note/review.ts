import type { Services } from '@carryon/engine';
import { reviewOptions } from '@carryon/engine/internal/knowledge';
import {
  type Finding,
  type HealthReview,
  type Library,
  previewFix,
  reviewHealth,
  reviewTopic,
} from '@carryon/memory/internal/knowledge';
import { usageError } from '../../arguments.ts';
import { agreed } from '../../ask.ts';
import { reportHistory } from '../../history-output.ts';
import { withLibrary } from '../../library.ts';
import { count, print, remark, report } from '../../output.ts';

interface Flags {
  dryRun?: boolean;
  yes?: boolean;
  json?: boolean;
}

const HEADINGS: Record<Finding['type'], string> = {
  unreadable: 'Cannot be read',
  secret: 'Secrets',
  'broken-link': 'Broken links',
  'missing-file': 'Cited files that are gone',
  'changed-file': 'Cited files that have changed',
  'bad-field': 'Fields that were not understood',
  'duplicate-number': 'ADRs with the same number',
  stale: 'Stale',
  orphan: 'Orphans',
  unlinked: 'Shared tags, and no link',
  'similar-tags': 'Near-duplicate tags',
  'unregistered-tag': 'Unregistered tags',
  'unused-tag': 'Unused tags',
};
const MOST_LISTED = 15;

export function review(mode: 'health' | 'topic' | 'fix', topic: string, flags: Flags): Promise<void> {
  if ((mode === 'topic') !== (topic !== ''))
    throw usageError('Words go with `topic`, and only with that.', 'Try `carryon note review topic retries`.');
  return withLibrary(async (library, services) => {
    if (mode === 'topic') return question(library, services, topic, flags);
    const health = await reviewHealth(library, reviewOptions(services, library));
    if (mode === 'fix') return fix(library, health, flags);
    const findings = health.findings.map(({ fixes = [], ...rest }) => ({ ...rest, fixable: fixes.length > 0 }));
    const data = { findings, statistics: health.statistics };
    await reportHistory(services, flags.json, data, { text: describeHealth(health), ids: [] });
    if (findings.length > 0) process.exitCode = 1;
  });
}

function describeHealth({ findings, statistics }: HealthReview): string {
  if (statistics.entries + findings.length === 0) return 'No entries. `carryon note new` writes one.';
  const sections = Object.entries(HEADINGS).flatMap(([type, heading]) => {
    const found = findings.filter((finding) => finding.type === type);
    const lines = found.slice(0, MOST_LISTED).map(({ subject, detail }) => `  ${`${subject} ${detail}`.trim()}`);
    if (found.length > lines.length) lines.push(`  and ${found.length - lines.length} more, which --json lists`);
    return found.length > 0 ? [`${heading} (${found.length})`, ...lines].join('\n') : [];
  });
  const { entries, links, modelWritten, scopes, kinds, statuses, tags } = statistics;
  const tally = (counts: Record<string, number>) =>
    Object.entries(counts)
      .slice(0, 10)
      .map(([name, number]) => `${name} ${number}`)
      .join(', ');
  const totals = [
    `Entries: ${entries}, of which model-written ${modelWritten}. Links: ${links}.`,
    ...Object.entries({ Scopes: scopes, Kinds: kinds, Statuses: statuses, Tags: tags }).flatMap(([name, counts]) =>
      tally(counts) ? `${name}: ${tally(counts)}` : [],
    ),
  ];
  const fixable = findings.filter(({ fixes = [] }) => fixes.length > 0).length;
  const verdict = `${count(findings.length, 'finding')}.${fixable > 0 ? ` \`carryon note review fix\` mends ${fixable}.` : ''}`;
  return [...sections, totals.join('\n'), verdict].join('\n\n');
}

async function question(library: Library, services: Services, topic: string, { json }: Flags): Promise<void> {
  const entries = await reviewTopic(library, topic, reviewOptions(services, library));
  const texts = entries.map(({ id, title, status, updated, summary, questions }) =>
    [`${title} (${id}, ${status}, ${updated})`, `  ${summary}`, ...questions.map((each) => `  ? ${each}`)].join('\n'),
  );
  const text = texts.join('\n\n') || 'No entry is about that.';
  await reportHistory(services, json, { entries }, { text, ids: entries.map(({ id }) => id) });
}

async function fix(library: Library, { findings }: HealthReview, { dryRun = false, yes, json }: Flags): Promise<void> {
  const changes: { what: string; diff: string; applied: boolean }[] = [];
  for (const each of findings.flatMap(({ fixes = [] }) => fixes)) {
    const preview = previewFix(library, each);
    if (!preview) continue;
    (json ? remark : print)(`${each.what}\n${preview.diff}`);
    const applied = !dryRun && (await agreed('Make this change?', yes));
    if (applied) await preview.apply();
    changes.push({ what: each.what, diff: preview.diff, applied });
  }
  const left = findings.filter(({ fixes = [] }) => fixes.length === 0).length;
  const made = dryRun ? changes.length : changes.filter(({ applied }) => applied).length;
  const rest = left > 0 ? ` Left to your judgement: ${count(left, 'finding')}.` : '';
  report(json, { changes, dryRun, left }, () => `${dryRun ? 'Would make' : 'Made'} ${count(made, 'change')}.${rest}`);
}
