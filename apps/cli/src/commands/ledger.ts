import { Command, InvalidArgumentError } from '@commander-js/extra-typings';
import { carryon } from '../carryon.ts';
import { count, localTime, report, table } from '../output.ts';

function parseMonth(text: string): string {
  if (!/^\d{4}-(?:0[1-9]|1[0-2])$/.test(text)) throw new InvalidArgumentError('Give a month such as 2026-03.');
  return text;
}

export const ledger = new Command('ledger')
  .description("List the model calls that carryon has made, and what is left of today's limit")
  .option('--month <month>', 'the month to list, such as 2026-03 (default: this one)', parseMonth)
  .option('--json', 'print JSON')
  .action(async ({ month, json }) => {
    const data = await carryon.model.ledger(month);
    const { calls, today, cap } = data;
    const rows = calls.map(({ at, purpose, state, model = '', inputTokens, outputTokens, costUsd }) => [
      localTime(at),
      purpose,
      state,
      String(inputTokens),
      String(outputTokens),
      costUsd?.toFixed(4) ?? '',
      model,
    ]);
    const head = ['WHEN', 'FOR', 'STATE', 'IN', 'OUT', 'USD', 'MODEL'];
    const spent = `Today: ${today.calls} of ${count(cap.calls, 'call')}, ${today.tokens.toLocaleString('en')} of ${count(cap.tokens, 'token')}.`;
    report(json, data, () => `${rows.length > 0 ? table(rows, { head }) : 'No calls in that month.'}\n\n${spent}`);
  });
