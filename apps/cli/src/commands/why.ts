import { type Filters, whyLines, why as whyOf } from '@carryon/engine/internal';
import { parseCount } from '../arguments.ts';
import { joined, reportHistory } from '../history-output.ts';
import { lookingBack, withSelection } from '../look-back.ts';

export const why = lookingBack('why')
  .description("Say which session wrote a line, a file or a commit, for which request, and the agent's reason")
  .argument('<target>', 'FILE, FILE:LINE, FILE:FIRST-LAST or a commit')
  .option('--limit <n>', 'at most this many requests, or all with --json', parseCount, 10)
  .option('--json', 'print JSON')
  .action(answerWhy);

export function answerWhy(target: string, { limit, json, ...filters }: Filters & { limit: number; json?: boolean }) {
  return withSelection(filters, async (services, selection, place) => {
    const found = await whyOf(services, target, { cwd: process.cwd(), place, selection });
    await reportHistory(services, json, found, joined(whyLines(found, limit), ''));
  });
}
