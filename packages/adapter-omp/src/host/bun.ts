import type { Transport } from '@carryon/core/client';
import type { Env, Runtime } from './runtime.ts';

interface Subprocess {
  stdin: { write(text: string): unknown; flush(): unknown };
  stdout: ReadableStream<Uint8Array>;
  kill(): void;
}

declare const Bun: {
  file(url: URL): { exists(): Promise<boolean>; text(): Promise<string> };
  fileURLToPath(url: URL): string;
  spawn(argv: string[], options: { env: object; stdin: 'pipe'; stdout: 'pipe'; stderr: 'ignore' }): Subprocess;
};

const beside = (name: string) => new URL(name, import.meta.url);

/** The command that `carryon install` recorded. A plugin that was linked by hand has none, and looks on the PATH. */
async function engineCommand(): Promise<string[]> {
  const record = Bun.file(beside('installed.json'));
  return (await record.exists()) ? JSON.parse(await record.text()).command : ['carryon'];
}

const transport = (env: Env): Transport<{ process: Subprocess; output: ReadableStreamDefaultReader<string> }> => ({
  async open() {
    const argv = [...(await engineCommand()), 'serve'];
    const child = Bun.spawn(argv, { env, stdin: 'pipe', stdout: 'pipe', stderr: 'ignore' });
    return { process: child, output: child.stdout.pipeThrough(new TextDecoderStream()).getReader() };
  },
  // Either call may return a promise, and one that is left to reject would end omp.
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

export function bunRuntime(): Runtime {
  return {
    env: process.env,
    pid: process.pid,
    transport,
    commands: async () => JSON.parse(await Bun.file(beside('commands.json')).text()),
    withLauncher(path = '') {
      const folder = Bun.fileURLToPath(beside('bin'));
      const separator = process.platform === 'win32' ? ';' : ':';
      return path.split(separator).includes(folder) ? path : path + separator + folder;
    },
    log: (text) => void process.stderr.write(`${text}\n`),
  };
}
