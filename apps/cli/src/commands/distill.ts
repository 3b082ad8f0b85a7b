import { resolve } from 'node:path';
import { CarryonError, describeError } from '@carryon/core';
import { DISTILLED } from '@carryon/engine/internal';
import type { Distillation } from '@carryon/engine/internal/knowledge';
import { Argument, Command, Option } from '@commander-js/extra-typings';
import { agreed } from '../ask.ts';
import { harnessModels } from '../harnesses.ts';
import { withLibrary } from '../library.ts';
import { count, remark, report, table } from '../output.ts';

export const distill = new Command('distill')
  .description('Have a model write docs from the notes and the code, after showing an estimate')
  .addArgument(new Argument('[docs...]', 'which (default: all)').choices(DISTILLED))
  .addOption(
    new Option('--scope <scope>', 'of the knowledge base (default: personal)').choices(['personal', 'team'] as const),
  )
  .addOption(
    new Option('--out <folder>', 'write plain files in this folder of the checkout instead').conflicts('scope'),
  )
  .option('--dry-run', 'show the estimate; call no model and write nothing')
  .option('-y, --yes', 'do not ask')
  .option('--json', 'print JSON')
  .action((named, { scope = 'personal', out, dryRun, yes, json }) =>
    withLibrary(async (library, services) => {
      const { chooseModel, Ledger, planDistill } = await import('@carryon/engine/internal/knowledge');
      const place = await services.places.of(process.cwd());
      const { docs, problems } = await planDistill(services, library, place, {
        subjects: named.length > 0 ? [...new Set(named)] : DISTILLED,
        destination: out === undefined ? { scope } : { folder: resolve(out) },
      });
      const ledger = new Ledger(services);
      const tokens = docs.reduce((sum, doc) => sum + doc.inputTokens + doc.mostOutputTokens, 0);
      const estimate = { calls: docs.length, tokens, usd: ledger.likelyCost(tokens) };
      const fail = (problem: string) => {
        remark(`carryon: ${problem}`);
        process.exitCode = 1;
      };
      problems.forEach(fail);

      const written: string[] = [];
      const data = { docs, estimate, written, problems };
      if (dryRun || docs.length === 0) return report(json, data, () => describeEstimate(docs, estimate));
      remark(describeEstimate(docs, estimate));
      ledger.checkRoom(estimate);
      const model = chooseModel(services, await harnessModels());
      if (!(await agreed('Send this to the model?', yes))) return fail('Nothing was sent.');
      const where = out === undefined ? (scope === 'team' ? ' --scope team' : '') : ` --out ${out}`;
      for (const [index, doc] of docs.entries()) {
        remark(`Writing ${doc.subject}…`);
        try {
          await doc.write(model);
          written.push(doc.path);
        } catch (error) {
          if (!CarryonError.is(error)) throw error;
          // The other calls would fail alike, and each would count against the cap.
          const givesUp = error.code === 'model-failed' || error.code === 'model-capped';
          const left = (givesUp ? docs.slice(index) : [doc]).map(({ subject }) => subject).join(' ');
          const problem = `${library.options.mask(describeError(error), false)} \`carryon distill ${left}${where}\` tries again.`;
          problems.push(problem);
          fail(problem);
          if (givesUp) break;
        }
      }
      report(json, data, () => [`Wrote ${count(written.length, 'doc')}.`, ...written].join('\n'));
    }),
  );

function describeEstimate(docs: Distillation[], { tokens, usd }: { tokens: number; usd?: number }): string {
  if (docs.length === 0) return 'There is nothing to write.';
  const rows = docs.map(({ subject, entries, files, inputTokens, path }) => [
    subject,
    ...[entries, files, inputTokens].map(String),
    path,
  ]);
  const cost = usd === undefined ? '' : `: about $${usd.toFixed(2)}, at the rate of this month's calls`;
  const total = `${count(docs.length, 'call')}, and up to about ${count(tokens, 'token')} with the answers${cost}.`;
  return `${table([['DOC', 'ENTRIES', 'FILES', 'TOKENS IN', 'FILE'], ...rows])}\n\n${total}`;
}
