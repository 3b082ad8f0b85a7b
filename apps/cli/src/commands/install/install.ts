import { type IngestReport, type Installation, SWITCHES } from '@carryon/engine';
import { Command, Option } from '@commander-js/extra-typings';
import { parseChoices } from '../../arguments.ts';
import { backfill, describeIngest } from '../../backfill.ts';
import { carryon } from '../../carryon.ts';
import { count, remark, report, table } from '../../output.ts';
import { describeSteps, goAhead, harnessArgument, type Step, scopeOption, stepsOf } from './shared.ts';

const featureOption = <Flags extends string>(flags: Flags, description: string) =>
  new Option(flags, description).choices(SWITCHES).argParser(parseChoices(SWITCHES));

export const install = new Command('install')
  .description("Install or update carryon's plugin in your agents, and read their past sessions into the archive")
  .addArgument(harnessArgument('the agent (default: every agent that is found)'))
  .addOption(
    scopeOption('install for all of your sessions, or only for those in this project').default('user' as const),
  )
  .addOption(
    featureOption('--without <features>', 'turn these features off in every project; separate them with commas'),
  )
  .addOption(featureOption('--with <features>', 'turn these features on again'))
  .option('--no-backfill', 'do not read past sessions')
  .option('--mod', 'in Claude Code, use the mod again')
  .option('--no-mod', 'in Claude Code, use only the command hooks, which mask less')
  .option('--dry-run', 'show what would change, and change nothing')
  .option('-y, --yes', 'do not ask first')
  .option('--json', 'print JSON')
  .action(async (name, { dryRun = false, yes, json, ...wishes }) => {
    const installation = await carryon.harnesses.planInstall(name, wishes);
    // Asked first, since installing makes the folder that tells.
    const unused = installation.plugins.filter(({ harness }) => harness.isPresent?.(process.env) === false);
    const { plugins, changes, settings, transcripts } = installation;
    const installed = plugins.map(({ harness, path, changed }) => ({ harness: harness.name, path, changed }));
    const facts = { dryRun, installed, changes, settings, transcripts: transcripts.length };
    const steps = describeSteps(stepsFor(installation));
    if (dryRun) return report(json, facts, () => (steps ? `carryon would:\n${steps}` : 'Nothing would change.'));
    if (changes.length + settings.length > 0 && !(await goAhead(steps, yes))) return;

    // The store is opened first: a plugin whose engine cannot open it is of no use.
    const { store } = await carryon.history.archive();
    installation.apply();
    const secretsBefore = await carryon.shield.count();
    const { sessions: sessionsBefore } = await store.totals();
    const found = {
      ingested: await backfill({ files: transcripts }),
      secrets: (await carryon.shield.count()) - secretsBefore,
      importable: await (await import('../import/other-tools.ts')).toolsFound(),
    };
    const outcome = describeOutcome(installation, await carryon.settings.switchedOff());
    for (const { harness } of unused)
      remark(`It seems that you have not run ${harness.title} yet. carryon adds only its own plugin, not the agent.`);
    report(json, { ...facts, ...found }, () =>
      [outcome, describeFindings(found), suggestions(sessionsBefore + found.ingested.sessions > 0)]
        .filter(Boolean)
        .join('\n\n'),
    );
  });

function stepsFor({ changes, settings, transcripts }: Installation): Step[] {
  const { configFile, dataDir } = carryon.home;
  const megabytes = (transcripts.reduce((sum, { bytes }) => sum + bytes, 0) / 1e6).toFixed(1);
  const reading: Step = [
    'read',
    `${count(transcripts.length, 'file')} of past sessions (${megabytes} MB) into ${dataDir}, with secrets masked`,
  ];
  return [
    ...stepsOf(changes),
    ...settings.map(
      ({ key, value }): Step =>
        value === undefined ? ['unset', `${key} in ${configFile}`] : ['set', `${key} to ${value} in ${configFile}`],
    ),
    ...(transcripts.length > 0 ? [reading] : []),
  ];
}

function describeOutcome({ plugins, project }: Installation, off: string[]): string {
  const lines = plugins.flatMap(({ harness: { title }, changed, advice }) => [
    changed ? `Installed in ${title}. Sessions that you start from now on have it.` : `${title} is up to date.`,
    ...(advice ? [advice] : []),
  ]);
  if (project)
    lines.push(`It is only for sessions that start in ${project}. An agent may not find it from a subfolder.`);
  if (off.length > 0) lines.push(`Turned off: ${off.join(', ')}. \`carryon install --with ${off[0]}\` turns one on.`);
  return lines.join('\n');
}

function describeFindings(found: { ingested: IngestReport; secrets: number; importable: string[] }): string {
  const { ingested, secrets, importable } = found;
  return [
    ingested.files > 0 && describeIngest(ingested),
    secrets > 0 &&
      `They held ${count(secrets, 'secret')}, masked in the archive. \`carryon shield audit\` says which you should replace.`,
    ...importable.map((tool) => `Found data of ${tool}. \`carryon import ${tool}\` brings it in.`),
  ]
    .filter(Boolean)
    .join('\n');
}

function suggestions(hasHistory: boolean): string {
  const history = [
    ['', 'carryon search --all WORDS', 'find anything in your past sessions'],
    ['', 'carryon ui', 'read them in a browser'],
  ];
  return `Try:\n${table([
    ['', '/clear', 'type it in a session that has done some work, then ask the agent to go on'],
    ['', 'carryon latest', 'see what a session is told of the one before it'],
    ...(hasHistory ? history : []),
    ['', 'carryon doctor', 'check that all of it works'],
  ])}`;
}
