import { shortId } from '@carryon/core';
import { count, localTime, table } from '../system/format.ts';
import { capabilityRows } from './capabilities.ts';
import type { Status } from './status.ts';
import { serverRows } from './team-rows.ts';

function harnessState({ name, installed, mode, isFallback }: Status['harnesses'][number]): string {
  const through = `the ${isFallback ? 'fallback ' : ''}${mode}`;
  if (installed)
    return mode ? `installed; the last session ran on ${through}` : 'installed; no session has started since';
  return `not installed by \`carryon install ${name}\`${mode ? `; the last session ran on ${through}` : ''}`;
}

export function describeStatus(facts: Status): string {
  const { disabled, featuresOff, harnesses, store, jobs, team, project, live, receipts } = facts;
  const { damaged, unknown } = store.skipped;
  const rows = [
    ...(disabled ? [['Off', 'CARRYON_DISABLE=1 is set']] : []),
    ...(featuresOff.length > 0 ? [['Left off', featuresOff.join(', ')]] : []),
    ...harnesses.flatMap((harness) => [
      [harness.title, harnessState(harness)],
      ...(harness.capabilities ? capabilityRows(harness.capabilities) : []),
    ]),
    ...(store.bytes > 0 ? [['Store', `${store.path} (${(store.bytes / 1e6).toFixed(1)} MB)`]] : []),
    [
      'Archive',
      [count(store.sessions, 'session'), count(store.events, 'event'), count(store.handoffs, 'handoff')].join(', '),
    ],
    ...(damaged + unknown > 0 ? [['Lines skipped', `${damaged} damaged, ${unknown} of an unknown type`]] : []),
    ['Last capture', store.lastCaptureAt ? localTime(store.lastCaptureAt) : 'never'],
    ...(facts.embedder ? [['Search', `by keywords, and by meaning with ${facts.embedder}`]] : []),
    ...(team ? serverRows(team) : []),
    ...jobs.map(({ title, left }) => [title, left]),
    ['Here', `${project.worktree}: ${count(project.sessions, 'session')} in this project, ${live.length} live`],
  ];
  const deliveries = receipts.map(({ deliveredAt, occasion, form, bytes, from, to }) => [
    localTime(deliveredAt),
    occasion,
    form,
    String(bytes),
    shortId(from),
    shortId(to),
  ]);
  const header = ['DELIVERED', 'AFTER', 'FORM', 'BYTES', 'FROM', 'TO'];
  return `${table(rows)}\n\n${receipts.length > 0 ? table([header, ...deliveries]) : 'No baton has been delivered here yet.'}`;
}
