import { oneLine } from '../text.ts';
import { isUtility, onlyRehearses } from './commands.ts';
import type { Invocation } from './shell.ts';

const GIT_CHANGE =
  /^(?:commit|push|pull|merge|rebase|cherry-pick|revert|reset|checkout|switch|am|tag(?= (?!-l|--(?:list|sort|contains|points-at)|-n)\S)|stash(?! (?:list|show))|worktree (?:add|remove))(?= |$)/;

const OTHER_CHANGES = [
  /^(?:gh|glab) (?:pr|mr|issue|release|repo|workflow) (?:create|merge|close|comment|review|edit|ready|delete|run)\b/,
  /^gh api(?=.* (?:-X ?|--method[ =])(?:POST|PUT|PATCH|DELETE)\b)/,
  // Fields make it a POST.
  /^gh api(?! graphql)(?=.* (?:-[fF]|--(?:raw-)?field) )(?!.* (?:-X ?|--method[ =])GET)/,
  /^(?:npm|pnpm|yarn|bun|cargo|poetry|uv|gem|twine|docker|helm|changeset|mix) (?:publish|push|upload|hex\.publish)\b/,
  /^(?:npm|pnpm|yarn) version(?= (?!-)\S)/,
  /^(?:terraform|tofu|pulumi|kubectl|helm) (?:apply|destroy|up|delete|install|upgrade)\b/,
  /^(?:alembic (?:up|down)grade|prisma db push|(?:goose|dbmate) (?:up|down))\b/,
];
/** A project's own script or task. */
const TASK =
  /^(?:[\w.-]+ ){0,2}(?:\w+[:.])?(?:migrate|deploy|publish|release|version:\w+)(?:[:.]\w+)?(?= |$)(?!.*\b(?:status|list|view)\b)/;

const COMMIT_REPORT = /^\[[^\]\n]+ [0-9a-f]{7,}\] .+$/;
/** The line in which git, a forge or a registry names what was made. */
export const REPORT = /^[+*]? ?(?:[0-9a-f]{7,}\.{2,3}[0-9a-f]{7,}|\[new \w+\]) .*->|^https:\/\/\S+$|^\+ \S+@\d/;

/** The operations that can stop halfway, at a conflict. */
export const MERGES = /^git (?:merge|pull|rebase|cherry-pick|revert)$/;

export const CONFLICT = /^(?:CONFLICT \(|Automatic merge failed|error: could not apply)/m;

/** What follows `git` and its own options. */
export function gitArguments({ argv }: Invocation): string[] | undefined {
  if (argv[0] !== 'git') return undefined;
  const start = argv.findIndex(
    (word, index) => index > 0 && !word.startsWith('-') && !/^-[Cc]$/.test(argv[index - 1] ?? ''),
  );
  return start < 0 ? [] : argv.slice(start);
}

/** The name of what a program does, if doing it twice would do harm: `git push`, `npm publish`. */
export function lastingOperation(invocation: Invocation): string | undefined {
  if (onlyRehearses(invocation)) return undefined;
  const git = gitArguments(invocation);
  if (git) return GIT_CHANGE.exec(git.join(' '))?.[0].replace(/^/, 'git ');
  const line = invocation.argv.join(' ');
  const patterns = isUtility(invocation.argv[0]) ? OTHER_CHANGES : [...OTHER_CHANGES, TASK];
  return patterns.map((pattern) => pattern.exec(line)?.[0]).find(Boolean);
}

/** Whether a program, once it has succeeded, leaves no merge or rebase stopped at a conflict. */
export function endsConflict(invocation: Invocation): boolean {
  const [verb, ...rest] = gitArguments(invocation) ?? [];
  return verb === 'commit' || rest.some((word) => /^--(?:continue|abort|skip|quit|hard)$/.test(word));
}

/** The commit that an output reports. It was made, whatever failed after it. */
export function reportedCommit(lines: string[]): string | undefined {
  return lines.findLast((line) => COMMIT_REPORT.test(line));
}

/** What the operations made, in the words of their output where it has any. */
export function describeOperations(invocations: Invocation[], lines: string[]): string {
  const commit = reportedCommit(lines);
  const commands = invocations.map((each) =>
    commit && lastingOperation(each) === 'git commit'
      ? oneLine(commit, 140)
      : oneLine(each.text.replace(/^git -C \S+/, 'git').replace(/ \S+ "\$\(cat\s*\)"/, ''), 110),
  );
  const report = lines.findLast((line) => REPORT.test(line) || CONFLICT.test(line));
  return [...new Set(commands)].join('; ') + (report ? ` → ${oneLine(report, 100)}` : '');
}

/** Whether a server's tool changes something there, going by its name. */
export function isLastingTool(tool: string): boolean {
  return /(?:^|_)(?:create|delete|merge|send|post|publish|deploy|apply)(?:_|[A-Z]|$)/.test(
    tool.split('__').at(-1) ?? '',
  );
}

/** What a server's tool was asked to make, and the name or address that its answer gives it. */
export function describeMade(asked = '', answer: string): string {
  const start = answer.slice(0, 4000);
  const name = (/"(?:identifier|key|number)": ?"?([\w#-]{1,30})/.exec(start) ?? /(https:\/\/[^\s"]+)/.exec(start))?.[1];
  return oneLine(asked, 100) + (name ? ` → ${oneLine(name, 100)}` : '');
}
