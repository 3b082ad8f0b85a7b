import { hash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';

/** Everything under `root` but `.git` and `.carryon`: each link's target, and each file's bytes and executable bit. */
export function treeOf(root: string, { times = false } = {}, folder = ''): Record<string, string> {
  const entries = readdirSync(join(root, folder))
    .filter((name) => !['.git', '.carryon'].includes(name))
    .flatMap((name): [string, string][] => {
      const [path, full] = [join(folder, name), join(root, folder, name)];
      const stat = lstatSync(full);
      if (stat.isDirectory()) return Object.entries(treeOf(root, { times }, path));
      if (stat.isSymbolicLink()) return [[path, `link to ${readlinkSync(full)}`]];
      const facts = [hash('sha256', readFileSync(full)), stat.mode & 0o100 && 'executable', times && stat.mtimeMs];
      return [[path, facts.filter(Boolean).join(' ')]];
    });
  return Object.fromEntries(entries);
}
