import { statSync } from 'node:fs';
import { shortId } from '@carryon/core';
import {
  type Config,
  findHome,
  isDisabled,
  isLive,
  type Services,
  scrubStatus,
  teamStatus,
} from '@carryon/engine/internal';
import { Command } from '@commander-js/extra-typings';
import { capabilityRows } from '../capabilities.ts';
import { featuresOff } from '../features.ts';
import { allHarnesses, isInstalled } from '../harnesses.ts';
import { count, localTime, report, table } from '../output.ts';
import { withServices } from '../services.ts';
import { teamRows } from './team/rows.ts';

export const status = new Command('status')
  .description('Show what is installed, what has been captured, and what was delivered in this worktree')
  .option('--json', 'print JSON')
  .action(({ json }) =>
    withServices(async (services) => {
      const facts = await gatherStatus(services, process.cwd());
      report(json, facts, () => describeStatus(facts));
    }),
  );

export async function gatherStatus(services: Services, cwd: string) {
  const {
    archive: { store },
    places,
    config,
  } = services;
  const { project, worktree } = await places.of(cwd);
  const { storeFile } = findHome(process.env);
  const latestRuns = await store.runs({ limit: 100 });
  return {
    disabled: isDisabled(process.env),
    featuresOff: featuresOff(config),
    harnesses: (await knownHarnesses(config, worktree)).map(({ declarations, fallsBack, ...harness }) => {
      const mode = latestRuns.find((run) => run.harness === harness.name)?.mode;
      const capabilities = declarations.find((each) => each.mode === mode) ?? declarations.at(0);
      return { ...harness, mode, capabilities, isFallback: fallsBack && capabilities !== declarations.at(0) };
    }),
    store: { path: storeFile, bytes: statSync(storeFile).size, ...(await store.totals()) },
    masking: scrubStatus(services, { project, worktree }),
    team: await teamStatus(services, { project, worktree }),
    project: { id: project, worktree, sessions: (await store.sessions({ project, prompted: true })).length },
    live: (await store.runs({ worktree, limit: 100 }))
      .filter(isLive)
      .map(({ sessionId, mode }) => ({ sessionId, mode })),
    receipts: (await store.receipts({ worktree, limit: 10 })).map(({ text: _, ...receipt }) => receipt),
  };
}

async function knownHarnesses(config: Config, worktree: string) {
  return Promise.all(
    (await allHarnesses(config)).map(async (harness) => {
      const { name, title, declarations } = harness;
      const fallsBack = harness.fallbackRemedy !== undefined;
      return { name, title, declarations, fallsBack, installed: await isInstalled(harness, worktree) };
    }),
  );
}

type Status = Awaited<ReturnType<typeof gatherStatus>>;

function harnessState({ name, installed, mode, isFallback }: Status['harnesses'][number]): string {
  const through = `the ${isFallback ? 'fallback ' : ''}${mode}`;
  if (installed)
    return mode ? `installed; the last session ran on ${through}` : 'installed; no session has started since';
  return `not installed by \`carryon install ${name}\`${mode ? `; the last session ran on ${through}` : ''}`;
}

function maskingRows({ isUnderWay, dueAt }: Status['masking']): string[][] {
  const left = isUnderWay ? 'part done' : dueAt && `all is read for new secrets from ${localTime(dueAt)}`;
  return left ? [['Masking again', `${left}; \`carryon shield scrub\` finishes it now`]] : [];
}

export function describeStatus(facts: Status): string {
  const { disabled, featuresOff, harnesses, store, masking, team, project, live, receipts } = facts;
  const { damaged, unknown } = store.skipped;
  const rows = [
    ...(disabled ? [['Off', 'CARRYON_DISABLE=1 is set']] : []),
    ...(featuresOff.length > 0 ? [['Left off', featuresOff.join(', ')]] : []),
    ...harnesses.flatMap((harness) => [
      [harness.title, harnessState(harness)],
      ...(harness.capabilities ? capabilityRows(harness.capabilities) : []),
    ]),
    ['Store', `${store.path} (${(store.bytes / 1e6).toFixed(1)} MB)`],
    [
      'Archive',
      [count(store.sessions, 'session'), count(store.events, 'event'), count(store.handoffs, 'handoff')].join(', '),
    ],
    ...(damaged + unknown > 0 ? [['Lines skipped', `${damaged} damaged, ${unknown} of an unknown type`]] : []),
    ['Last capture', store.lastCaptureAt ? localTime(store.lastCaptureAt) : 'never'],
    ...maskingRows(masking),
    ...(team ? teamRows(team) : []),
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
