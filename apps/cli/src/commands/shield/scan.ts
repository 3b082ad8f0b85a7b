import { filesToScan, readWhole, scanFiles, scanText } from '@carryon/engine/internal';
import { Command, Option } from '@commander-js/extra-typings';
import { count, remark, report } from '../../output.ts';
import { shieldHere } from './here.ts';
import { toSarif } from './sarif.ts';

const MOST_INPUT_BYTES = 16_000_000;

async function readInput(): Promise<string> {
  return String(await readWhole(process.stdin, MOST_INPUT_BYTES, { remedy: 'Split it, with `split -C 15M`.' }));
}

export const scan = new Command('scan')
  .description('Report where secrets are, never what they are. Exits with 1 if there are any.')
  .argument('[path...]', 'files or folders, or - for standard input', ['.'])
  .addOption(
    new Option('--format <format>', 'how to print')
      .choices(['text', 'json', 'sarif'] as const)
      .default('text' as const),
  )
  .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
  .action(async (paths, { format }) => {
    const { shield, reportProblems } = await shieldHere();
    const files = await filesToScan(paths.filter((path) => path !== '-'));
    const { findings: inFiles, unread } = scanFiles(shield, files);
    const findings = paths.includes('-') ? [...scanText(shield, 'stdin', await readInput()), ...inFiles] : inFiles;

    reportProblems();
    for (const path of unread) remark(`carryon: ${path} was not scanned: it cannot be read, or is over 16 MB.`);
    report(format !== 'text', format === 'sarif' ? toSarif(findings) : { findings, unread }, () =>
      [
        ...findings.map(({ path, line, column, ruleId, placeholder = '' }) =>
          `${path}:${line}:${column}: ${ruleId} ${placeholder}`.trim(),
        ),
        findings.length > 0 ? `${count(findings.length, 'finding')}.` : 'No secrets were found.',
      ].join('\n'),
    );
    if (findings.length + unread.length > 0) process.exitCode = 1;
  });

export const mask = new Command('mask')
  .description('Copy standard input to standard output, with placeholders in place of secrets')
  .action(async () => {
    const { shield, reportProblems } = await shieldHere();
    process.stdout.write(shield.mask('carryon shield mask')(await readInput()));
    reportProblems();
  });
