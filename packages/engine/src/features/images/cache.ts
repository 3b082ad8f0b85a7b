import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';

/** The file `name` in a private `folder`, made if it is not there. Past `mostBytes`, the least recently used go. */
export async function cached(
  folder: string,
  name: string,
  mostBytes: number,
  make: () => Promise<Buffer>,
): Promise<Buffer> {
  const path = join(folder, name);
  if (existsSync(path)) {
    utimesSync(path, new Date(), new Date());
    return readFileSync(path);
  }
  const bytes = await make();
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  await writeFileAtomic(path, bytes, { mode: 0o600, fsync: false });
  const files = readdirSync(folder).flatMap((each) => {
    const stats = statSync(join(folder, each), { throwIfNoEntry: false });
    return stats ? { path: join(folder, each), bytes: stats.size, usedAt: stats.mtimeMs } : [];
  });
  let total = 0;
  for (const file of files.sort((a, b) => b.usedAt - a.usedAt)) {
    total += file.bytes;
    if (total > mostBytes) rmSync(file.path, { force: true });
  }
  return bytes;
}
