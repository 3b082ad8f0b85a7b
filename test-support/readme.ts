import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished, vi } from 'vitest';
import { scratchFolder } from './scratch.ts';

/** A README's `js` examples. Each promises the `text` block that follows it, and the comments after its `console.log`s. */
export function examplesIn(readme: string): { code: string; promised: string[] }[] {
  return [...readme.matchAll(/```js\n(.*?)```(?:\n\n```text\n(.*?)```)?/gs)].map(([, code = '', output]) => {
    const comments = [...code.matchAll(/console\.log\(.*; \/\/ (.+)/g)].map(([, text = '']) => text);
    return { code, promised: output ? [output, ...comments] : comments };
  });
}

/** Runs a README's first example in a scratch folder. Returns what it logs, and what its comments say that it will. */
export async function runExample(readme: URL): Promise<{ printed: unknown[]; promised: unknown[] }> {
  const code = /```js\n(.*?)```/s.exec(readFileSync(readme, 'utf8'))?.[1] ?? '';
  const [folder, before] = [scratchFolder(), process.cwd()];
  const sources = fileURLToPath(new URL('../packages', import.meta.url));
  const script = join(folder, 'example.ts');
  writeFileSync(
    script,
    code.replace(/'@carryon\/([\w-]+)'/g, (_, name) => JSON.stringify(join(sources, name, 'src/index.ts'))),
  );
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  process.chdir(folder);
  await import(script).finally(() => process.chdir(before));
  return { printed: log.mock.calls.flat(), promised: [...code.matchAll(/; \/\/ (.+)/g)].map(([, text]) => text) };
}
