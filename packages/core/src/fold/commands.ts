import { oneLine } from '../text.ts';

const GIT_CHANGE =
  /(?:^|[;&|(\n])\s*git\s+(?:-[Cc]\s+\S+\s+)*(commit|push|pull|merge|rebase|cherry-pick|revert|reset|checkout|switch|stash(?!\s+(?:list|show))|worktree\s+(?:add|remove))(?![\w-])/g;
const COMMIT_REPORT = /^\[[^\]\n]+ [0-9a-f]{7,}\] .+$/m;

const PROBLEM = /error|fail|fatal|panic|exception|denied|not found|no such/i;

/** Whether a line of output speaks of a problem. Tools report in English, whoever runs them. */
export function tellsOfProblem(line: string): boolean {
  return PROBLEM.test(line) && !/\b(?:0|no) (?:error|fail)/i.test(line);
}

export interface Step {
  /** The program and its operands, without the flags and redirections that differ between two runs of one check. */
  words: string[];
  /** Its output went to a filter, whose exit status hid its own. */
  piped: boolean;
}

/**
 * The steps that a command line's exit status speaks for: the last chain of `&&`. This only pairs failures with
 * later successes, so a rough split is enough.
 */
export function decidingSteps(command: string): Step[] {
  const unquoted = command
    .replace(/<<-?\s*['"]?(\w+)['"]?\n.*?\n\s*\1\b|\\\n/gs, ' ')
    .replace(/"[^"]*"|'[^']*'|[()]/g, ' ');
  return (unquoted.trim().split(/[;\n]/).at(-1) ?? '')
    .split('&&')
    .map((step) => ({
      words: (step.split(/\||\d?>/, 1)[0] ?? '')
        .split(/\s+|::/, 30)
        .filter((word) => word && !/^(?:-|\d+$|[A-Z_]+=|timeout$)/.test(word))
        .map((word) => word.replace(/\/$/, '')),
      piped: step.includes('|'),
    }))
    .filter(({ words: [program] }) => program && !['cd', 'echo', 'source', 'export'].includes(program));
}

/** How a successful command changed the repository, if it did. */
export function gitChange(command: string, output: string): { operation: string; summary: string } | undefined {
  if (!command.includes('git')) return undefined;
  const operations = [...command.matchAll(GIT_CHANGE)].map(([, operation]) => operation);
  if (operations.length === 0) return undefined;
  return {
    operation: [...new Set(operations)].join(', '),
    summary: oneLine(COMMIT_REPORT.exec(output)?.[0] ?? command, 160),
  };
}
