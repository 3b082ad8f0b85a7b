import type { CheckKind } from '../models/state.ts';
import type { Invocation } from './shell.ts';

const oneOf = (names: string) => new RegExp(`^(?:${names.trim().split(/\s+/).join('|')})$`);

/** Programs that only look. Their exit status says whether they found something, and their output is other text. */
const LOOKS = oneOf(String.raw`cat head tail less ls tree find fd [ef]?grep rg ag sed awk jq wc diff cmp stat file which
  type command test \[+ pgrep pkill lsof ps pwd echo printf sleep true source export for done fi`);
const NEVER_CHECKS = oneOf('git gh rm mv cp mkdir touch chmod open code curl wget kill brew apt apt-get pip3?');
const GIT_LOOKS = oneOf('log show diff grep status blame ls-files ls-tree cat-file rev-parse check-ignore');
const NOT_A_RUN = oneOf('install add remove uninstall get view info --version --help');

const REHEARSAL = oneOf(`--dry-?run(?:=(?:true|client|server))? --help --collect-only --co --?list --list-?[tT]ests
  --no-run --show-?[cC]onfig --print-config`);
/** Flags that mean a rehearsal to some programs only. */
const OWN_REHEARSAL =
  /^(?:git (?:.* )?(?:push|add|clean)|make|just|rsync) (?:.* )?-n(?: |$)|^alembic .* --sql\b|^\S+ (?:\S+ )?(?:-h|--version)$/;
/** Flags that leave some tests out, which may be the ones that fail. */
const LEAVES_OUT = /^--(?:deselect|ignore|skip)(?:=|$)/;

/** Each is matched against a program's name and its first operands, such as a script or a task. */
const CHECKS: [CheckKind, RegExp][] = [
  [
    'test',
    /^(?:pytest|jest|vitest|mocha|rspec|phpunit|ctest|tox|unittest|nextest|bats)$|(?:^|[:_-])(?:tests?|e2e)\b|^test_/,
  ],
  [
    'lint',
    /lint|^(?:ruff|biome|clippy|mypy|pyright|tsc|tsgo|flake8|rubocop|shellcheck|vet|credo|dialyzer|verify)$|^(?:type-?)?check\b/,
  ],
  ['build', /^(?:build|compile)\b|^(?:gcc|g\+\+|clang|javac|rustc|ninja|cmake|xcodebuild)$/],
  ['format', /^(?:(?:go|rust)?fmt|format|prettier|black)\b/],
];

/** Programs whose tasks stand for a whole project's, whatever its language. */
const TASK_RUNNERS = oneOf('make just mise task');
const SCRIPT_RUNNERS = oneOf('npm pnpm yarn bun');
const SCRIPTED = oneOf('jest vitest mocha tsc tsgo eslint biome prettier');

export function onlyLooks({ argv: [program = '', verb = ''] }: Invocation): boolean {
  return LOOKS.test(program) || (program === 'git' && GIT_LOOKS.test(verb));
}

/** Whether a program only lists, explains or pretends to do its work. */
export function onlyRehearses({ argv }: Pick<Invocation, 'argv'>): boolean {
  const words = argv.filter((word) => !/\s/.test(word));
  return words.some((word) => REHEARSAL.test(word)) || OWN_REHEARSAL.test(words.join(' '));
}

/** Whether a program is one of the system's, whose operands are files and never the name of a task. */
export function isUtility(program = ''): boolean {
  return LOOKS.test(program) || NEVER_CHECKS.test(program);
}

/** Whether a program tests, lints, builds or formats, going by the names that such things usually have. */
export function checkKind({ argv }: Pick<Invocation, 'argv'>): CheckKind | undefined {
  const [program = ''] = argv;
  if (isUtility(program) || argv.some((word) => NOT_A_RUN.test(word))) return undefined;
  if (argv.includes('--test')) return 'test';
  for (const word of argv.filter((each) => !/^-|\s/.test(each)).slice(0, 4)) {
    const kind = CHECKS.find(([, pattern]) => pattern.test(word.replace(/^.*\//, '')))?.[0];
    if (kind) return kind;
  }
  return program === 'make' && signatureOf({ argv }).length === 1 ? 'build' : undefined;
}

/** The program and its operands, without the flags that differ between two runs of one check. A run that does less is marked. */
export function signatureOf({ argv }: Pick<Invocation, 'argv'>): string[] {
  // A message or a script is not what the program was run on.
  const isText = (word: string, index: number) =>
    word.length > 200 || /^-(?:[a-z]*m|-message)$/.test(argv[index - 1] ?? '');
  return argv
    .filter((word, index) => !isText(word, index))
    .map((word) => word.replace(/^--?(?:run|grep|filter|testNamePattern)=/, ''))
    .filter((word, index) => !/^(?:-|\d+[smh]?$|$)/.test(word) && !(index === 1 && word === 'run' && argv[0] !== 'go'))
    .flatMap((word) => word.split('::'))
    .map((word) => word.replace(/(.)\/$/, '$1'))
    .slice(0, 30)
    .concat(
      onlyRehearses({ argv }) ? '--rehearsal' : [],
      argv.some((word) => LEAVES_OUT.test(word)) ? '--partial' : [],
    );
}

export const isPath = (word: string) => /[/\\]|^\.+$|\.[a-z]{1,4}$/.test(word);
const folderOf = (path: string) => `/${path}/`.replace(/\/(?:\.\.\.|\.|\*+)(?=\/)/g, '');

/** Whether a run of `wide` does all that one of `narrow` does: `go build ./...` covers `go build ./scan/...`. */
export function covers(wide: string[], narrow: string[]): boolean {
  if (wide.length === 0 || wide[0] !== narrow[0]) return false;
  const isPlace = (word: string) => isPath(word) || narrow.some((other) => other.startsWith(`${word}/`));
  if (!wide.every((word) => isPlace(word) || narrow.includes(word))) return false;
  // `make` alone does not do what `make test` does.
  if (wide.length === 1 && narrow.length > 1 && checkKind({ argv: wide }) !== checkKind({ argv: narrow })) return false;
  const folders = wide.slice(1).filter(isPlace).map(folderOf);
  const targets = narrow.slice(1).filter(isPlace).map(folderOf);
  // One file has a shorter path from a folder further in.
  const isSameFile = (a: string, b: string) => /\.\w+\/$/.test(a) && (a.endsWith(b) || b.endsWith(a)) && b !== '/';
  const isInside = (target: string) =>
    folders.some((folder) => target.startsWith(folder) || isSameFile(folder, target));
  return folders.length === 0 || (targets.length > 0 ? targets : ['/']).every(isInside);
}

/** Whether `task` is the project's own for all checks such as `failed`: `make test` for any, `npm test` for `jest a.js`. */
export function isSuiteOf([runner = '', task = '', ...rest]: string[], failed: string[]): boolean {
  const [program = ''] = failed;
  if (rest.length > 0 || runner === program || !/^[a-z]+(?:[:-](?:all|ci))?$/.test(task)) return false;
  if (!TASK_RUNNERS.test(runner) && !(SCRIPT_RUNNERS.test(runner) && SCRIPTED.test(program))) return false;
  const kind = checkKind({ argv: [runner, task] });
  return (
    kind !== undefined && (kind === checkKind({ argv: failed }) || (kind === 'build' && /^ts(?:c|go)$/.test(program)))
  );
}
