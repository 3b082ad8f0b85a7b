import { DISTILLED, type DistillPlan } from '@carryon/engine';
import { Argument, Command, Option } from '@commander-js/extra-typings';
import { agreed } from '../ask.ts';
import { carryon } from '../carryon.ts';
import { complain, count, remark, report, table } from '../output.ts';

export const distill = new Command('distill')
  .description('Have a model write docs from the notes and the code, after showing an estimate')
  .addArgument(new Argument('[docs...]', 'the docs to write (default: all)').choices(DISTILLED))
  .addOption(
    new Option(
      '--scope <scope>',
      'keep them for yourself, or for the team in the repository (default: personal)',
    ).choices(['personal', 'team'] as const),
  )
  .addOption(
    new Option('--out <folder>', 'write plain files in this folder of the checkout instead').conflicts('scope'),
  )
  .option('--dry-run', 'show the estimate; call no model and write nothing')
  .option('-y, --yes', 'do not ask')
  .option('--json', 'print JSON')
  .action(async (named, { yes, json, ...request }) => {
    const result = await carryon.model.distill({
      ...request,
      subjects: named.length > 0 ? named : undefined,
      onPlan: (plan) => remark(describeEstimate(plan)),
      confirm: () => agreed('Send this to the model?', yes),
      onWriting: (subject) => remark(`Writing ${subject}…`),
    });
    const { docs, written, problems } = result;
    for (const problem of problems) complain(problem, true);
    report(json, result, () =>
      request.dryRun || docs.length === 0
        ? describeEstimate(result)
        : [`Wrote ${count(written.length, 'doc')}.`, ...written].join('\n'),
    );
  });

function describeEstimate({ docs, estimate: { tokens, usd } }: DistillPlan): string {
  if (docs.length === 0) return 'There is nothing to write.';
  const rows = docs.map(({ subject, entries, files, inputTokens, path }) => [
    subject,
    ...[entries, files, inputTokens].map(String),
    path,
  ]);
  const cost = usd === undefined ? '' : `: about $${usd.toFixed(2)}, at the rate of this month's calls`;
  const total = `${count(docs.length, 'call')}, and up to about ${count(tokens, 'token')} with the answers${cost}.`;
  return `${table(rows, { head: ['DOC', 'ENTRIES', 'FILES', 'TOKENS IN', 'FILE'] })}\n\n${total}`;
}
