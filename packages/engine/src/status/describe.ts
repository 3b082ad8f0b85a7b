import { type Occasion, shortId } from '@carryon/core';
import { count, localTime } from '../system/format.ts';
import { table, wrapped } from '../system/table.ts';
import { describeLimits } from './capabilities.ts';
import type { HarnessStatus, Status } from './status.ts';
import { serverRows } from './team-rows.ts';

const OCCASIONS: Record<Occasion, string> = {
  compaction: 'compaction',
  handoff: 'a handoff',
  crash: 'a crash',
  request: 'you asked',
  clear: '/clear',
  start: 'a new start',
  resume: 'resuming',
};

function describeUse({ installed, isFromMarketplace, problem, mode, isFallback }: HarnessStatus): string {
  if (problem) return `Installed, but it needs your attention. ${problem.text} ${problem.remedy}`;
  const how = installed
    ? 'Installed.'
    : isFromMarketplace
      ? 'Installed from the marketplace.'
      : 'Running, but not installed.';
  if (!mode) return `${how} Sessions that you start from now on have it.`;
  return isFallback
    ? `${how} Its last session had only the ${mode}, which can do less; \`carryon doctor\` says more.`
    : how;
}

function harnessRows({ harnesses, live }: Status): string[][] {
  const inUse = harnesses.filter(
    ({ name, installed, isFromMarketplace }) =>
      installed || isFromMarketplace || live.some(({ harness }) => harness === name),
  );
  if (inUse.length === 0) return [['Agents', 'carryon is not installed in any agent. Run `carryon install`.']];
  return inUse.flatMap((harness) => [
    [harness.title, describeUse(harness)],
    ...(harness.capabilities ? describeLimits(harness.capabilities) : []).map((limit) => ['', limit]),
  ]);
}

function describeDeliveries({ receipts }: Status): string[] {
  if (receipts.length === 0) return wrapped('No work has been carried over in this folder yet.');
  const rows = receipts.map(({ deliveredAt, occasion, form, bytes, from, to }) => [
    localTime(deliveredAt),
    OCCASIONS[occasion],
    shortId(from),
    shortId(to),
    `${form === 'whole' ? 'full' : 'short'}, ${(bytes / 1000).toFixed(1)} kB`,
  ]);
  return ['Work carried over in this folder:', table(rows, { head: ['WHEN', 'AFTER', 'FROM', 'TO', 'BATON'] })];
}

export function describeStatus(facts: Status): string {
  const { disabled, featuresOff, store, jobs, team, project, live } = facts;
  const { damaged, unknown } = store.skipped;
  const held = [count(store.sessions, 'session'), count(store.events, 'event'), count(store.handoffs, 'handoff')];
  const rows = [
    ...(disabled ? [['Off', 'CARRYON_DISABLE=1 is set, so carryon saves and masks nothing.']] : []),
    ...harnessRows(facts),
    ...(featuresOff.length > 0 ? [['Turned off', featuresOff.join(', ')]] : []),
    ['Folder', project.worktree],
    ['This project', `${count(project.sessions, 'session')} saved, ${live.length} running here`],
    ['All projects', held.join(', ')],
    ['Last saved', store.lastCaptureAt ? localTime(store.lastCaptureAt) : 'never'],
    ...(store.bytes > 0 ? [['Archive', `${store.path} (${(store.bytes / 1e6).toFixed(1)} MB)`]] : []),
    ...(damaged + unknown > 0
      ? [['Skipped', `${count(damaged, 'damaged line')} of transcripts, and ${unknown} of an unknown type`]]
      : []),
    ...(facts.embedder ? [['Search', `by keywords, and by meaning with ${facts.embedder}`]] : []),
    ...(team ? serverRows(team) : []),
    ...jobs.map(({ title, left }) => [title, left]),
  ];
  return [table(rows), '', ...describeDeliveries(facts)].join('\n');
}
