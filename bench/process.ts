import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const CLI = fileURLToPath(new URL('../apps/cli/bin/carryon.js', import.meta.url));

const REPORT_USAGE =
  'data:text/javascript,process.on("exit",()=>process.stderr.write("\\nusage "+JSON.stringify(process.resourceUsage())))';

/** Runs Node with these arguments in a scratch `home`, and returns what the whole process used. */
export function measureNode(
  args: string[],
  home: string,
  { cwd = process.cwd(), statuses = [0], variables = {} } = {},
) {
  const env = {
    ...variables,
    PATH: process.env.PATH,
    HOME: home,
    CARRYON_HOME: join(home, 'carryon'),
    CLAUDE_CONFIG_DIR: join(home, 'claude'),
  };
  const { status, stdout, stderr } = spawnSync(process.execPath, ['--import', REPORT_USAGE, ...args], {
    cwd,
    env,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  if (status === null || !statuses.includes(status)) throw new Error(`node ${args.join(' ')} failed: ${stderr}`);
  const usage: NodeJS.ResourceUsage = JSON.parse(stderr.slice(stderr.lastIndexOf('\nusage ') + 7));
  return {
    stdout,
    cpuSeconds: (usage.userCPUTime + usage.systemCPUTime) / 1e6,
    peakMegabytes: (usage.maxRSS * 1024) / 1e6,
  };
}

export function inScratchFolder<T>(run: (folder: string) => T): T {
  const folder = mkdtempSync(join(tmpdir(), 'carryon-bench-'));
  try {
    return run(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
