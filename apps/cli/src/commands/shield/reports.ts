import { basename } from 'node:path';
import { Command, Option } from '@commander-js/extra-typings';
import { carryon } from '../../carryon.ts';
import { complain, count, localTime, report, table } from '../../output.ts';

export const rules = new Command('rules')
  .description('List the rules that apply here, custom ones first')
  .option('--json', 'print JSON')
  .action(async ({ json }) => {
    const all = await carryon.shield.rules();
    report(json, { rules: all }, () =>
      table(all.map(({ id, format, enabled }) => [id, enabled ? format : `(turned off) ${format}`])),
    );
  });

export const list = new Command('list')
  .description("List this project's placeholders, with where each was first seen")
  .option('--json', 'print JSON')
  .action(async ({ json }) => {
    const secrets = await carryon.shield.placeholders();
    const whole = json ? [] : await carryon.shield.secrets();
    const rows = whole.map(({ placeholder, further, ruleId, source, firstSeen, allowed, grants: programs }) => [
      further.length > 0 ? `${placeholder} and ${count(further.length, 'more line')}` : placeholder,
      ruleId,
      localTime(firstSeen),
      `${source}${allowed ? ' (allowed)' : ''}${programs.length > 0 ? ` (granted to ${programs.join(', ')})` : ''}`,
    ]);
    report(json, { secrets }, () =>
      rows.length > 0
        ? table(rows, { head: ['PLACEHOLDER', 'RULE', 'FIRST SEEN', 'IN'] })
        : 'Nothing has been masked in this project yet.',
    );
  });

export const audit = new Command('audit')
  .description(
    'Report the secrets that sit in old transcripts, which you should replace. Exits with 1 if there are any.',
  )
  .argument('[path...]', 'transcripts, or folders of them (default: all that are found)')
  .option('--json', 'print JSON')
  .action(async (paths, { json }) => {
    const { files, secrets, problems } = await carryon.shield.audit(paths);
    for (const problem of problems) complain(problem);
    const rows = secrets.map(({ ruleId, worktree, sessions, context, placeholder }) => [
      ruleId,
      basename(worktree),
      String(sessions.length),
      context + placeholder,
    ]);
    const doubt = secrets.some(({ ruleId }) => ruleId === 'precaution')
      ? '\nA precaution only looks like a line of a secret file that its command named, and may be no secret.'
      : '';
    report(json, { files, secrets, problems }, () =>
      rows.length > 0
        ? `${table(rows, { head: ['RULE', 'FOLDER', 'SESSIONS', 'SEEN AS'] })}\n\nRotate the real ones: they were sent to a model, and are still in the agent's own files (--json names them).${doubt}`
        : `No secrets were found in ${count(files, 'transcript')}.`,
    );
    if (secrets.length + problems.length > 0) process.exitCode = 1;
  });

export const scrub = new Command('scrub')
  .description('Remove newly known secrets from the archive now. Sessions and `ingest` also do so.')
  .option('--json', 'print JSON')
  .addOption(new Option('--due', 'only what a session here has left to do').hideHelp())
  .action(async ({ json, due }) => {
    const changed = await carryon.shield.scrub({ due });
    report(json, { changed }, () =>
      changed > 0
        ? `Masked ${count(changed, 'stored item')} again.`
        : 'The archive holds no secret that the shield knows.',
    );
  });
