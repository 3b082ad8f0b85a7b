import type { SemanticPlan, SemanticStage, SemanticStatus } from '@carryon/engine';
import { Command } from '@commander-js/extra-typings';
import { agreed } from '../ask.ts';
import { carryon } from '../carryon.ts';
import { refuseUnknownCommand } from '../guesses.ts';
import { count, remark, report } from '../output.ts';
import { ProgressBar } from '../progress.ts';

const MOST_NAMED = 5;
const STAGES: Record<SemanticStage, string> = {
  model: 'Downloading the model',
  runtime: 'Installing the runtime',
  embedding: 'Embedding the archive',
};

function describePlan({ downloads, folder }: SemanticPlan): string {
  const lines = downloads.map(
    ({ what, from, bytes }) => `  ${what}, from ${from}${bytes ? ` (${Math.round(bytes / 1e6)} MB)` : ''}`,
  );
  return `This downloads, into ${folder}:\n${lines.join('\n')}\nThe model then runs on this machine, and needs no network.`;
}

/** What is not embedded, and why. */
export function semanticGaps({ waiting, notesWaiting, excluded, refused }: SemanticStatus): string[] {
  const due = [
    waiting > 0 && count(waiting, 'event'),
    notesWaiting > 0 && `${count(notesWaiting, 'file')} of notes and plans`,
  ].filter(Boolean);
  const named = refused.slice(0, MOST_NAMED).join(', ') + (refused.length > MOST_NAMED ? ' and more' : '');
  return [
    due.length > 0 &&
      `Not embedded yet: ${due.join(' and ')}. Sessions catch up as they go, and \`carryon reindex\` does it now.`,
    excluded > 0 && `Left out, as memory.exclude says: ${count(excluded, 'event')}.`,
    refused.length > 0 &&
      `The model refused ${count(refused.length, 'passage')}, even shortened, so only keywords find these: ${named}.`,
  ].filter((line) => line !== false);
}

export const describeModel = ({ model, endpoint }: SemanticStatus) =>
  `${model}, ${endpoint ? `at ${endpoint}` : 'on this machine'}`;

function describe(status: SemanticStatus): string {
  const { isOn, problem, events } = status;
  if (!isOn) return 'Search by meaning is off, so search goes by keywords. `carryon semantic on` turns it on.';
  const gaps = semanticGaps(status);
  const whole =
    events > 0 ? `The archive's ${count(events, 'event')} are all embedded.` : 'The archive is empty so far.';
  return [
    `Search by meaning is on, with ${describeModel(status)}.`,
    ...(problem ? [`It does not work now. ${problem}`] : []),
    ...(gaps.length > 0 || problem ? gaps : [whole]),
  ].join('\n');
}

const on = new Command('on')
  .description(
    'Download a small model, and index the archive with it. If interrupted, it goes on from there next time.',
  )
  .option('--model <name>', 'use another ONNX model: its name on the Hugging Face Hub, or a folder')
  .option('-y, --yes', 'do not ask first')
  .option('--json', 'print JSON')
  .action(async ({ model, yes, json }) => {
    const plan = await carryon.semantic.plan({ model });
    if (plan.downloads.length > 0) {
      remark(describePlan(plan));
      if (!(await agreed('Download it?', yes))) return remark('Nothing was changed.');
    }
    const bar = new ProgressBar();
    const status = await carryon.semantic
      .on({ model, onProgress: (stage, done, total) => bar.show(STAGES[stage], done, total) })
      .finally(() => bar.stop());
    report(json, status, () => describe(status));
  });

const off = new Command('off')
  .description('Search by keywords only, but keep the model and its index for next time')
  .option('--purge', 'also delete the model, its runtime and its index')
  .option('--json', 'print JSON')
  .action(async ({ purge, json }) => {
    const status = await carryon.semantic.off({ purge });
    report(json, status, () => `${describe(status)}${purge ? '\nThe downloads and the vectors are deleted.' : ''}`);
  });

const status = new Command('status')
  .description('Show whether search by meaning works, and what it has not indexed and why')
  .option('--json', 'print JSON')
  .action(async ({ json }) => {
    const facts = await carryon.semantic.status();
    report(json, facts, () => describe(facts));
    if (facts.problem) process.exitCode = 1;
  });

export const semantic = new Command('semantic')
  .description('Set up search by meaning, which finds a session even if it used other words than yours')
  .addCommand(on)
  .addCommand(off)
  .addCommand(status, { isDefault: true });

refuseUnknownCommand(semantic, status);
