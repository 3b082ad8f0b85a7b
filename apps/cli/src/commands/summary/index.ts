import { describeError, oneLine } from '@carryon/core';
import type { LastSession, Summary } from '@carryon/engine';
import { Command } from '@commander-js/extra-typings';
import manifest from '../../../package.json' with { type: 'json' };
import { carryon } from '../../carryon.ts';
import { blockedHome } from '../../faults.ts';
import { count, localTime, report, table, wrapped } from '../../output.ts';
import { agentsWithCarryon, type NextStep, nextSteps } from './next-steps.ts';

const QUOTED_BYTES = 120;
const STATES: Record<LastSession['state'], string> = {
  running: 'is still running',
  ended: 'has ended',
  killed: 'was cut off',
};

/** `carryon` with no command. */
export const summary = new Command('carryon').option('--json').action(async ({ json }) => {
  const found = await carryon.summary();
  const blocked = blockedHome();
  const facts = blocked ? { ...found, problems: [describeError(blocked)] } : found;
  const next = nextSteps(facts);
  report(json, { version: manifest.version, ...facts, next }, () => describe(facts, next));
});

function describe(facts: Summary, next: NextStep[]): string {
  const { disabled, problems, featuresOff, worktree, isRepository } = facts;
  const rows = [
    ...(disabled
      ? [['Off', 'CARRYON_DISABLE=1 is set, so nothing is saved or masked. Unset it to turn carryon on.']]
      : []),
    ...problems.map((problem) => ['Problem', problem]),
    ...agentRows(facts),
    ...(featuresOff.length > 0 ? [['Turned off', featuresOff.join(', ')]] : []),
    ['Folder', isRepository ? worktree : `${worktree} (not a git repository)`],
    ...sessionRows(facts),
  ];
  return [
    table(rows),
    '',
    'What to do next:',
    table(next.map(({ command, reason }) => [`  ${command}`, reason])),
    '',
    ...wrapped('`carryon --help` lists the commands.'),
  ].join('\n');
}

function agentRows(facts: Summary): string[][] {
  const agents = agentsWithCarryon(facts);
  if (agents.length === 0) return [['Installed in', 'no agent yet']];
  const without = facts.harnesses.filter((harness) => harness.isPresent && !agents.includes(harness));
  return [
    ['Installed in', agents.map(({ title }) => title).join(', ')],
    ...without.map(({ name, title }) => ['', `${title} does not have it; \`carryon install ${name}\` adds it.`]),
    ...agents.flatMap(({ title, problem }) => (problem ? [[title, `${problem.text} ${problem.remedy}`]] : [])),
  ];
}

function sessionRows({ sessions, secrets, harnesses }: Summary): string[][] {
  if (!sessions) return [];
  const { inAll, inProject, running, last } = sessions;
  const here = inProject > 0 ? `${count(inProject, 'session')} here` : 'no session here yet';
  const rows = [
    ['Saved', inAll > 0 ? `${here}, ${inAll.toLocaleString('en')} in all projects` : 'no session yet'],
    ...(secrets > 0 ? [['Masked', `${count(secrets, 'secret')} in this project`]] : []),
    ...(running > 0 ? [['Running', `${count(running, 'session')} in this folder`]] : []),
  ];
  if (!last) return rows;
  const { harness, title, at, state, next, openTasks, isUnsaved } = last;
  const agent = harnesses.find(({ name }) => name === harness)?.title ?? harness;
  return [
    ...rows,
    ['Last session', `It ${STATES[state]} (${agent}, last active ${localTime(at)}).`],
    ...(isUnsaved ? [['', 'Its transcript is read when you next start an agent here, resume or search.']] : []),
    ...(title ? [['Asked for', oneLine(title, QUOTED_BYTES)]] : []),
    ...(next
      ? [['Still to do', oneLine(next, QUOTED_BYTES) + (openTasks > 1 ? ` (${openTasks} tasks are open)` : '')]]
      : []),
  ];
}
