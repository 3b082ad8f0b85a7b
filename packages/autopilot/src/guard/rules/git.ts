import type { Call } from '../call.ts';
import { Options } from '../options.ts';
import type { Rule } from '../rule.ts';
import { gitOptions } from '../wrappers.ts';
import { REMOVERS } from './files.ts';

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
  reflog: '--expire --expire-unreachable',
};

/** A pathspec for all of the current folder, a folder above it, or the repository. An exclusion alone is one too. */
const WHOLE_TREE =
  /^(?:(?::\/:?|:\([a-z,]*\)|\$\{?PWD\}?|\$\((?:pwd|git rev-parse --show-toplevel)\))?(?:\.{1,2}(?:\/+|$)|\*{1,2}(?:\/+|$))*\/?)$/;
const EXCLUSION = /^:(?:[!^]|\([a-z,]*exclude)/;

function coversTree({ operands }: Options): boolean {
  const paths = operands.filter((path) => !EXCLUSION.test(path));
  return paths.some((path) => path && WHOLE_TREE.test(path)) || (paths.length === 0 && operands.length > 0);
}

type Tests = Record<string, (options: Options, settings: string[], call: Call) => boolean>;

/** Matches the subcommands in `tests`, unless they only show their help. */
function git(tests: Tests): Rule['matches'] {
  return (call) => {
    const { program, args } = call;
    if (!/^git(?:-|$)/.test(program)) return false;
    const own = gitOptions(program === 'git' ? args : [program.slice(4), ...args]);
    const [name = '', ...rest] = own.operands;
    if (!Object.hasOwn(tests, name) || rest.includes('--help') || rest.includes('-h')) return false;
    return tests[name]?.(new Options(rest, VALUED[name]), own.values('-c'), call) ?? false;
  };
}

const isForced = (options: Options) => options.has('-f', '--force');
const isTrial = (options: Options) => options.has('-n', '--dry-run');
const isNow = (time: string) => /^(?:now|all|0(?:\.\w+)*)$/i.test(time);
const expiresNow = (settings: string[]) =>
  settings.some((each) => /^gc\..*expire\w*=/i.test(each) && isNow(each.replace(/^[^=]*=/, '')));

/** Whether it is given every changed file, as in `git diff --name-only | xargs git restore`, or the whole tree. */
function restoresAll(options: Options, { fedBy }: Call): boolean {
  const isFed = fedBy.includes('changes') && !options.has('--ours', '--theirs');
  return (isFed || coversTree(options)) && !options.has('-p', '--patch');
}

const cleans = git({
  clean: (options, settings) =>
    !isTrial(options) &&
    (isForced(options) || settings.some((each) => /^clean\.requireforce=(?:false|no|off|0)$/i.test(each))),
  rm: (options, _, { fedBy }) =>
    isForced(options) &&
    (options.has('-r') || coversTree(options) || fedBy.includes('changes')) &&
    !options.has('--cached') &&
    !isTrial(options),
});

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
      submodule: (options) => options.operands[0] === 'update' && isForced(options),
      'checkout-index': (options) => isForced(options) && options.has('-a', '--all') && !options.has('--prefix'),
    }),
  },
  {
    id: 'git-restore-tree',
    harm: 'throw away the changes to every file',
    safer: 'Restore single files by name, or `git stash`.',
    matches: git({
      checkout: (options, _, call) => restoresAll(options, call),
      restore: (options, _, call) =>
        restoresAll(options, call) && (options.has('-W', '--worktree') || !options.has('-S', '--staged')),
      apply: (options, _, { fedBy }) =>
        fedBy.includes('changes') && options.has('-R', '--reverse') && !options.has('--cached', '--check', '--stat'),
    }),
  },
  {
    id: 'git-clean',
    harm: 'delete files that git has no copy of',
    safer: 'See them with `git clean -n` and remove them by name, or `git stash --include-untracked`.',
    matches: (call, textOf) => cleans(call, textOf) || (REMOVERS.test(call.program) && call.fedBy.includes('changes')),
  },
  {
    id: 'git-delete-branch',
    harm: 'delete a branch that may not be merged',
    safer: 'Use `git branch -d`, which checks, or rename it.',
    matches: git({
      branch: (options) => options.has('-D') || (options.has('-d', '--delete') && isForced(options)),
      'update-ref': (options) => options.has('-d') && /^(?:refs\/heads\/|HEAD$)/.test(options.operands[0] ?? ''),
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
  {
    id: 'git-remove-worktree',
    harm: 'remove a checkout with its uncommitted changes',
    safer: 'Leave out the force: git then checks that nothing is lost.',
    matches: git({
      worktree: (options) => options.operands[0] === 'remove' && isForced(options),
      submodule: (options) => options.operands[0] === 'deinit' && isForced(options),
    }),
  },
  {
    id: 'git-drop-history',
    harm: 'destroy the history from which lost commits and stashes are recovered',
    safer: 'Run a plain `git gc`, or do this in a new clone.',
    matches: git({
      reflog(options, settings) {
        const [verb = ''] = options.operands;
        const isEarly = options.has('--expire', '--expire-unreachable') || expiresNow(settings);
        return !isTrial(options) && (/^(?:delete|drop)$/.test(verb) || (verb === 'expire' && isEarly));
      },
      gc: (options, settings) => options.values('--prune').some(isNow) || expiresNow(settings),
      prune: (options) => !isTrial(options),
      'filter-branch': () => true,
      'filter-repo': (options) => !options.has('--analyze', '--dry-run', '--version'),
    }),
  },
];
