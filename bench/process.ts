import { spawnSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Figure, median, range, typical } from './figure.ts';

export const CLI = fileURLToPath(new URL('../apps/cli/bin/carryon.js', import.meta.url));
export const NODE_UNIT = '× node -e 0';
const PAIRS = 31;

/** The shell's `time` loads nothing into the process, and counts its children, such as git. */
const TIMED = `TIMEFORMAT=$'\\n%3R %3U %3S'; time "$@"`;
const REPORT_PEAK =
  'data:text/javascript,process.on("exit",()=>process.stdout.write("\\n"+process.resourceUsage().maxRSS))';

/** Built from nothing, so that no benchmark touches the user's own files. */
export function environmentOf(home: string) {
  return {
    PATH: process.env.PATH,
    HOME: home,
    CARRYON_HOME: join(home, 'carryon'),
    CLAUDE_CONFIG_DIR: join(home, 'claude'),
    GIT_CONFIG_NOSYSTEM: '1',
  };
}

/** Runs Node with these arguments in a scratch `home`, and returns the time that the whole process took. */
export function measureNode(
  args: string[],
  home: string,
  { cwd = tmpdir(), input = '', statuses = [0], variables = {} } = {},
) {
  const env = { ...variables, ...environmentOf(home) };
  const options = { cwd, env, input, encoding: 'utf8', maxBuffer: 1 << 28 } as const;
  const { status, stdout, stderr } = spawnSync(
    'bash',
    ['--norc', '-c', TIMED, 'bash', process.execPath, ...args],
    options,
  );
  if (status === null || !statuses.includes(status)) throw new Error(`node ${args.join(' ')} failed: ${stderr}`);
  const [wallSeconds = 0, user = 0, system = 0] = stderr.trim().split(/\s/).slice(-3).map(Number);
  return { stdout, wallSeconds, cpuSeconds: user + system };
}
export type Measured = ReturnType<typeof measureNode>;

export function peakMegabytes(args: string[], home: string): number {
  const { stdout } = measureNode(['--import', REPORT_PEAK, ...args], home);
  return (Number(stdout.slice(stdout.lastIndexOf('\n'))) * 1024) / 1e6;
}

const bareNode = () => measureNode(['-e', '0'], tmpdir());

/** The CPU time of `node -e 0` just now. */
export const nodeSeconds = () => median(range(7).map(() => bareNode().cpuSeconds));

/** A short process against `node -e 0`, in interleaved pairs after one to warm up. */
export function againstNode(name: string, run: (round: number) => Measured, target?: string): Figure[] {
  const pairs = range(PAIRS + 1)
    .map((round) => [run(round), bareNode()] as const)
    .slice(1);
  return (['cpuSeconds', 'wallSeconds'] as const).map((clock) => ({
    name: `${name}, ${clock === 'cpuSeconds' ? 'CPU' : 'elapsed'} time`,
    ...typical(pairs.map(([measured, baseline]) => measured[clock] / baseline[clock])),
    unit: NODE_UNIT,
    target,
  }));
}

export async function inScratchFolder<T>(run: (folder: string) => T | Promise<T>): Promise<T> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'carryon-bench-')));
  try {
    return await run(folder);
  } finally {
    rmSync(folder, { recursive: true, maxRetries: 5 });
  }
}
