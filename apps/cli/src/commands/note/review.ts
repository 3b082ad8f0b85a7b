import type { Finding, HealthReview } from '@carryon/memory/knowledge';
import { usageError } from '../../arguments.ts';
import { agreed } from '../../ask.ts';
import { carryon } from '../../carryon.ts';
import { reportHistory } from '../../history-output.ts';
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

export async function review(mode: 'health' | 'topic' | 'fix', topic: string, flags: Flags): Promise<void> {
  if ((mode === 'topic') !== (topic !== ''))
    throw usageError('Words go with `topic`, and only with that.', 'Try `carryon note review topic retries`.');
  if (mode === 'topic') return question(topic, flags);
  if (mode === 'fix') return fix(flags);
  const health = await carryon.notes.review();
  const findings = health.findings.map(({ fixes = [], ...rest }) => ({ ...rest, fixable: fixes.length > 0 }));
  await reportHistory(flags.json, { findings, statistics: health.statistics }, describeHealth(health), []);
  if (findings.length > 0) process.exitCode = 1;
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

async function question(topic: string, { json }: Flags): Promise<void> {
  const entries = await carryon.notes.reviewTopic(topic);
  const texts = entries.map(({ id, title, status, updated, summary, questions }) =>
    [`${title} (${id}, ${status}, ${updated})`, `  ${summary}`, ...questions.map((each) => `  ? ${each}`)].join('\n'),
  );
  const text = texts.join('\n\n') || 'No entry is about that.';
  await reportHistory(
    json,
    { entries },
    text,
    entries.map(({ id }) => id),
  );
}

async function fix({ dryRun = false, yes, json }: Flags): Promise<void> {
  const mended = await carryon.notes.mend(async ({ what, diff }) => {
    (json ? remark : print)(`${what}\n${diff}`);
    return !dryRun && agreed('Make this change?', yes);
  });
  const [changes, left] = [mended.changes, mended.left.length];
  const made = dryRun ? changes.length : changes.filter(({ applied }) => applied).length;
  const rest = left > 0 ? ` Left to your judgement: ${count(left, 'finding')}.` : '';
  report(json, { changes, dryRun, left }, () => `${dryRun ? 'Would make' : 'Made'} ${count(made, 'change')}.${rest}`);
}
