import { Options } from '../options.ts';
import type { Rule } from '../rule.ts';
import { gitOptions } from '../wrappers.ts';

/** Each subcommand's options that take a value, which could otherwise be read as more options or as a path. */
const VALUED: Record<string, string> = {
  checkout: '-b -B --orphan',
  switch: '-c -C --create --force-create --orphan',
  restore: '-s --source',
  clean: '-e --exclude',
  push: '-o --push-option --repo --receive-pack --exec',
  branch: '-u --set-upstream-to --sort --format',
  stash: '-m --message',
  'update-ref': '-m',
};

/** A pathspec for all of the current folder, a folder above it, or the repository. An exclusion alone is one too. */
const WHOLE_TREE =
  /^(?:(?::\/:?|:\([a-z,]*\)|\$\{?PWD\}?|\$\((?:pwd|git rev-parse --show-toplevel)\))?(?:\.{1,2}(?:\/+|$)|\*{1,2}(?:\/+|$))*\/?)$/;
const EXCLUSION = /^:(?:[!^]|\([a-z,]*exclude)/;

function coversTree({ operands }: Options): boolean {
  const paths = operands.filter((path) => !EXCLUSION.test(path));
  return paths.some((path) => path && WHOLE_TREE.test(path)) || (paths.length === 0 && operands.length > 0);
}

type Tests = Record<string, (options: Options, settings: string[]) => boolean>;

/** Matches the subcommands in `tests`, unless they only show their help. */
function git(tests: Tests): Rule['matches'] {
  return ({ program, args }) => {
    if (!/^git(?:-|$)/.test(program)) return false;
    const own = gitOptions(program === 'git' ? args : [program.slice(4), ...args]);
    const [name = '', ...rest] = own.operands;
    if (!Object.hasOwn(tests, name) || rest.includes('--help') || rest.includes('-h')) return false;
    return tests[name]?.(new Options(rest, VALUED[name]), own.values('-c')) ?? false;
  };
}

const isForced = (options: Options) => options.has('-f', '--force');
const isTrial = (options: Options) => options.has('-n', '--dry-run');

export const GIT_RULES: Rule[] = [
  {
    id: 'git-reset-hard',
    harm: 'throw away uncommitted changes',
    safer: 'Use `git stash`, `git reset --keep` or `git revert`.',
    matches: git({
      reset: (options) => options.has('--hard'),
      'read-tree': (options) => options.has('--reset') && options.has('-u'),
    }),
  },
  {
    id: 'git-force-checkout',
    harm: 'overwrite uncommitted changes',
    safer: 'Commit or `git stash` them first, then switch without force.',
    matches: git({
      checkout: isForced,
      switch: (options) => isForced(options) || options.has('--discard-changes'),
      'checkout-index': (options) => isForced(options) && options.has('-a', '--all') && !options.has('--prefix'),
    }),
  },
  {
    id: 'git-restore-tree',
    harm: 'throw away the changes to every file',
    safer: 'Restore single files by name, or `git stash`.',
    matches: git({
      checkout: (options) => coversTree(options) && !options.has('-p', '--patch'),
      restore: (options) =>
        coversTree(options) &&
        !options.has('-p', '--patch') &&
        (options.has('-W', '--worktree') || !options.has('-S', '--staged')),
    }),
  },
  {
    id: 'git-clean',
    harm: 'delete files that git has no copy of',
    safer: 'See them with `git clean -n` and remove them by name, or `git stash --include-untracked`.',
    matches: git({
      clean: (options, settings) =>
        !isTrial(options) &&
        (isForced(options) || settings.some((each) => /^clean\.requireforce=(?:false|no|off|0)$/i.test(each))),
      rm: (options) => isForced(options) && options.has('-r') && !options.has('--cached') && !isTrial(options),
    }),
  },
  {
    id: 'git-delete-branch',
    harm: 'delete a branch that may not be merged',
    safer: 'Use `git branch -d`, which checks, or rename it.',
    matches: git({
      branch: (options) => options.has('-D') || (options.has('-d', '--delete') && isForced(options)),
      'update-ref': (options) => options.has('-d') && /^refs\/heads\//.test(options.operands[0] ?? ''),
    }),
  },
  {
    id: 'git-force-push',
    harm: "overwrite or delete a remote's history",
    safer: 'Push to a new branch, or pull and push without force.',
    matches: git({
      push: (options) =>
        !isTrial(options) &&
        (isForced(options) ||
          options.has('-d', '--force-with-lease', '--delete', '--mirror', '--prune') ||
          options.operands.some((refspec) => /^[+:]./.test(refspec))),
    }),
  },
  {
    id: 'git-drop-stash',
    harm: 'throw away stashed work',
    safer: 'Leave the stash, or use `git stash pop`, which drops it only once it is applied.',
    matches: git({
      stash: ({ operands: [verb] }) => verb === 'drop' || verb === 'clear',
      'update-ref': (options) => options.has('-d') && options.operands[0] === 'refs/stash',
    }),
  },
];
