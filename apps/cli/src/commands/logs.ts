import { findHome, readLog } from '@carryon/engine/internal';
import { readWhen } from '@carryon/memory/internal';
import { Command } from '@commander-js/extra-typings';
import { parseCount } from '../arguments.ts';
import { localTime, report } from '../output.ts';
import { shieldHere } from './shield/here.ts';

export const logs = new Command('logs')
  .description("Show the engine's log: sessions' starts and ends, refusals, and all that went wrong")
  .option('--errors', 'only what went wrong')
  .option('--since <when>', 'only after a date (2026-03-01) or within a span (12h)')
  .option('--limit <n>', 'the most entries, the latest being kept', parseCount, 50)
  .option('--json', 'print JSON')
  .action(async ({ errors, since, limit, json }) => {
    const from = since === undefined ? undefined : (await readWhen(since, new Date())).from;
    const wanted = readLog(findHome(process.env))
      .filter(({ level, at }) => (!errors || level === 'error') && (!from || new Date(at) >= from))
      .slice(-limit);
    // Masked again, as the shield may have learned more since, and this is what people paste into bug reports.
    const inspector = (await shieldHere()).shield.inspector();
    const entries = wanted.map((entry) => ({ ...entry, text: inspector.mask(entry.text).text }));
    const lines = entries.map(
      ({ at, level, source, pid, text }) => `${localTime(at)}  ${level.padEnd(5)}  ${source} [${pid}]  ${text}`,
    );
    report(json, { entries }, () => lines.join('\n') || 'Nothing of that kind has been logged.');
  });
