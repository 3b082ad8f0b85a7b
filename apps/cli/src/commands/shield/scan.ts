import { Command, Option } from '@commander-js/extra-typings';
import { carryon } from '../../carryon.ts';
import { readWhole } from '../../input.ts';
import { count, remark, report } from '../../output.ts';
import { toSarif } from './sarif.ts';

const MOST_INPUT_BYTES = 16_000_000;

const readInput = () => readWhole(process.stdin, MOST_INPUT_BYTES, { remedy: 'Split it, with `split -C 15M`.' });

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
    const input = paths.includes('-') ? await readInput() : undefined;
    const { findings, unread, notText } = await carryon.shield.scan(
      paths.filter((path) => path !== '-'),
      input,
    );
    const unsure = unread.length + notText.length;

    for (const path of unread) remark(`carryon: ${path} was not scanned: it cannot be read, or is over 16 MB.`);
    for (const path of notText) remark(`carryon: ${path} is not text, so only the text inside it was scanned.`);
    report(format !== 'text', format === 'sarif' ? toSarif(findings) : { findings, unread, notText }, () =>
      [
        ...findings.map(({ path, line, column, ruleId, placeholder = '' }) =>
          `${path}:${line}:${column}: ${ruleId} ${placeholder}`.trim(),
        ),
        findings.length > 0
          ? `${count(findings.length, 'finding')}.`
          : `No secrets were found${unsure > 0 ? `, but ${count(unsure, 'file')} could not be read as text` : ''}.`,
      ].join('\n'),
    );
    // Most folders hold images, so what is not text fails a scan only if it was asked for by name.
    const isNamed = (path: string) => paths.includes(path === 'stdin' ? '-' : path);
    if (findings.length + unread.length > 0 || notText.some(isNamed)) process.exitCode = 1;
  });

export const mask = new Command('mask')
  .description('Copy standard input to standard output, with placeholders in place of secrets')
  .action(async () => {
    process.stdout.write(await carryon.shield.maskBytes(await readInput()));
  });
