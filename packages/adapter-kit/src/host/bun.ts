import type { Env } from '@carryon/core';
import type { Transport } from '@carryon/core/client';
import { engineCommand } from './command.ts';
import type { Runtime } from './runtime.ts';

interface Subprocess {
  stdin: { write(text: string): unknown; flush(): unknown };
  stdout: ReadableStream<Uint8Array>;
  kill(): void;
}

declare const Bun: {
  file(path: URL | string): { exists(): Promise<boolean>; text(): Promise<string> };
  fileURLToPath(url: URL): string;
  spawn(argv: string[], options: { env: object; stdin: 'pipe'; stdout: 'pipe'; stderr: 'ignore' }): Subprocess;
};

/** The command that `carryon install` recorded. A plugin that was linked by hand has none. */
async function recordedCommand(plugin: string): Promise<string[] | undefined> {
  const record = Bun.file(new URL('installed.json', plugin));
  return (await record.exists()) ? JSON.parse(await record.text()).command : undefined;
}

const transport = (
  plugin: string,
  env: Env,
): Transport<{ process: Subprocess; output: ReadableStreamDefaultReader<string> }> => ({
  async open() {
    const argv = await engineCommand(await recordedCommand(plugin), (path) => Bun.file(path).exists());
    const child = Bun.spawn(argv, { env, stdin: 'pipe', stdout: 'pipe', stderr: 'ignore' });
    return { process: child, output: child.stdout.pipeThrough(new TextDecoderStream()).getReader() };
  },
  // Either call may return a promise, and one that is left to reject would end the harness.
  async send({ process: { stdin } }, text) {
    await stdin.write(text);
    await stdin.flush();
  },
  read: async ({ output }) => (await output.read()).value,
  close: async (child) => child.process.kill(),
  sleep: (ms, signal) =>
    new Promise((resolve) => {
      const timer = setTimeout(resolve, ms);
      signal.addEventListener('abort', () => clearTimeout(timer));
    }),
});

/** For a plugin that runs under Bun. `plugin` is the URL of any file in its installed folder. */
export function bunRuntime(plugin: string): Runtime {
  const beside = (name: string) => new URL(name, plugin);
  return {
    env: process.env,
    pid: process.pid,
    transport: (env) => transport(plugin, env),
    commands: async () => JSON.parse(await Bun.file(beside('commands.json')).text()),
    withLauncher(path = '') {
      const folder = Bun.fileURLToPath(beside('bin'));
      const separator = process.platform === 'win32' ? ';' : ':';
      return path.split(separator).includes(folder) ? path : path + separator + folder;
    },
    log: (text) => void process.stderr.write(`${text}\n`),
  };
}
