import type { Call } from './call.ts';
import { Options } from './options.ts';

/** What a program runs in its turn: another's words, or a script for a shell. */
export type Inner = { words: string[] } | { script: string };

interface Wrapper {
  /** Its options that take a value. */
  valued?: string;
  /** How many operands of its own come before the command. */
  own?: number;
  /** Its options whose value is a script. */
  scripts?: string[];
  /** It joins the command's words, and has a shell read them. */
  joins?: boolean;
}

const CONTAINER =
  '-e -u -v -w -p -f --env --env-file --user --volume --workdir --publish --name --network --mount --entrypoint --platform';
const AS_USER: Wrapper = { valued: '-c -g -G -s -u --command --group --shell --user', scripts: ['-c', '--command'] };

/** Programs that run their operands. A name with a space in it is a program and its subcommand. */
const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    'builtin|command|nohup|setsid|busybox|toybox|chronic|unbuffer|caffeinate|noglob|shx|wsl': {},
    'sudo|doas': { valued: '-C -D -g -h -p -R -r -T -t -U -u --chdir --group --host --prompt --user' },
    env: { valued: '-C -S -u --chdir --split-string --unset', scripts: ['-S', '--split-string'] },
    exec: { valued: '-a' },
    'nice|ionice': { valued: '-c -n --adjustment --class --classdata' },
    time: { valued: '-f -o --format --output' },
    'timeout|gtimeout': { valued: '-k -s --kill-after --signal', own: 1 },
    stdbuf: { valued: '-e -i -o' },
    'chroot|taskset|chrt': { own: 1 },
    'strace|ltrace': { valued: '-e -o -p -s' },
    flock: { valued: '-c -E -w --command --timeout', own: 1, scripts: ['-c', '--command'] },
    runuser: AS_USER,
    'xargs|gxargs': { valued: '-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs' },
    parallel: { valued: '-a -d -I -j -n -N -P --jobs', joins: true },
    watch: { valued: '-n --interval', joins: true },
    eval: { joins: true },
    ssh: { valued: '-b -c -D -E -F -i -J -L -l -m -O -o -p -R -S -W', own: 1, joins: true },
    'npx|bunx|pnpx|npm exec|pnpm exec|pnpm dlx|yarn exec|yarn dlx|bun x': {
      valued: '-c -p --call --package',
      scripts: ['-c', '--call'],
    },
    'cross-env|uv run|poetry run|pipenv run|bundle exec': {},
    'docker exec|docker run|podman exec|podman run|compose exec|compose run|docker-compose exec|docker-compose run': {
      valued: CONTAINER,
      own: 1,
    },
  } satisfies Record<string, Wrapper>).flatMap(([names, wrapper]) => names.split('|').map((name) => [name, wrapper])),
);
const SHELLS = /^(?:(?:ba|da|a|k|z|mk)?sh|fish|source|\.)$/;

/** What a call hands on. `textOf` gives the content of a file that the command line itself has written. */
export function innerOf(call: Call, textOf: (path: string) => string | undefined): Inner[] {
  const { program, args, input } = call;
  const script = (text: string | undefined): Inner[] => (text ? [{ script: text }] : []);
  if (SHELLS.test(program)) {
    const options = new Options(
      args.map((arg) => arg.replace(/^\+/, '-')),
      '-o -O --rcfile',
      true,
    );
    const [first = '-'] = options.operands;
    if (options.has('-n')) return [];
    if (options.has('-c')) return script(first);
    return script(options.has('-s') || /^(?:-|\/dev\/stdin)$/.test(first) ? input : textOf(first));
  }
  switch (program) {
    case 'su':
      return script(new Options(args, AS_USER.valued).values('-c', '--command')[0] ?? input);
    case 'trap':
      return script(new Options(args, '', true).operands[0]);
    case 'find':
    case 'gfind':
      return wordsAfter(args, /^-(?:exec|ok)(?:dir)?$/);
    case 'fd':
    case 'fdfind':
      return wordsAfter(args, /^(?:-[xX]|--exec(?:-batch)?)$/);
    case 'kubectl':
    case 'oc':
      return wordsAfter(args, /^--$/);
    case 'powershell':
    case 'pwsh':
    case 'cmd':
      return wordsAfter(args, /^(?:-c|-command|\/+c)$/i).map(({ words }) => ({ script: words.join(' ') }));
    case 'git':
      return scriptsOfGit(args).flatMap(script);
    default:
      return unwrap(call);
  }
}

function unwrap({ program, args, input }: Call): Inner[] {
  // `docker compose -f FILE exec`: the options before a subcommand are not the wrapper's.
  const [sub = '', ...afterSub] = new Options(args, '-f -p -C --file --context --filter', true).operands;
  if (sub === 'compose') return [{ words: ['compose', ...afterSub] }];
  const wrapper = WRAPPERS.get(program) ?? WRAPPERS.get(`${program} ${sub}`);
  if (!wrapper) return [];

  const { valued, own = 0, scripts = [], joins } = wrapper;
  const before = new Options(WRAPPERS.has(program) ? args : afterSub, valued, true);
  if (program === 'command' && before.has('-v', '-V')) return [];
  const after = new Options(before.operands.slice(own), valued, true);
  const [script] = [before, after].flatMap((options) => options.values(...scripts));
  if (script) return [{ script: [script, ...after.operands].join(' ') }];
  const start = after.operands.findIndex((word) => joins || !/^(?:\w+=|-$)/.test(word));
  if (start < 0) return input && /^(?:ssh|sudo)$/.test(program) ? [{ script: input }] : [];
  const words = after.operands.slice(start);
  return [joins ? { script: words.join(' ') } : { words }];
}

/** The words after each marker, up to the `;` or `+` that ends them. */
function wordsAfter(args: string[], marker: RegExp): { words: string[] }[] {
  const found: { words: string[] }[] = [];
  let words: string[] | undefined;
  for (const arg of args) {
    if (/^[;+]$/.test(arg)) words = undefined;
    else if (words) words.push(arg);
    else if (marker.test(arg)) {
      words = [];
      found.push({ words });
    }
  }
  return found;
}

/** Git's own options, then its subcommand and that one's arguments as the operands. */
export function gitOptions(args: readonly string[]): Options {
  return new Options(args, '-C -c --git-dir --work-tree --namespace --config-env', true);
}

function scriptsOfGit(args: string[]): string[] {
  const options = gitOptions(args);
  const [name, ...rest] = options.operands;
  const alias = options.values('-c').find((setting) => setting.startsWith(`alias.${name}=`));
  if (alias) return [[alias.replace(/^[^=]*=(!?)/, (_, shell) => (shell ? '' : 'git ')), ...rest].join(' ')];
  if (name === 'rebase') return new Options(rest, '-x --exec').values('-x', '--exec');
  const [verb, ...command] = new Options(rest, '', true).operands;
  const runs = (name === 'submodule' && verb === 'foreach') || (name === 'bisect' && verb === 'run');
  return runs ? [new Options(command, '', true).operands.join(' ')] : [];
}
