import { parseCount } from '../arguments.ts';
import { carryon } from '../carryon.ts';
import { reportLines } from '../history-output.ts';
import { lookingBack } from '../look-back.ts';

export const why = lookingBack('why')
  .description("Say which session wrote a line, a file or a commit, for which request, and the agent's reason")
  .argument('<target>', 'FILE, FILE:LINE, FILE:FIRST-LAST or a commit')
  .option('--limit <n>', 'show at most this many requests; --json gives all', parseCount, 10)
  .option('--json', 'print JSON')
  .action(async (target, { json, ...filters }) => reportLines(json, await carryon.history.why(target, filters), ''));
