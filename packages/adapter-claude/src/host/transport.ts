import { engineCommand } from '@carryon/adapter-kit/host';
import type { Transport } from '@carryon/core/client';
import type { Api, Child } from './api.ts';

/** One `send` takes 4 MiB at most, and a character takes up to three bytes. */
const SLICE_LENGTH = 1 << 20;

/** The command that `carryon install` recorded. A plugin from the marketplace has none. */
async function recordedCommand($: Api): Promise<string[] | undefined> {
  const record = `${$.plugin.root}/installed.json`;
  return (await $.fs.exists(record)) ? JSON.parse(await $.fs.read(record)).command : undefined;
}

function slices(text: string): string[] {
  return text.length <= SLICE_LENGTH ? [text] : (text.match(new RegExp(`[^]{1,${SLICE_LENGTH / 2}}`, 'gu')) ?? []);
}

export function transport($: Api): Transport<Child> {
  return {
    async open() {
      const argv = await engineCommand(await recordedCommand($), (path) => $.fs.exists(path));
      return (await $.process.open({ argv, env: await $.process.hookEnv() })).token;
    },
    // All slices are queued in one tick, so that no other caller's line gets between them.
    send: async (token, text) =>
      void (await Promise.all(slices(text).map((slice) => $.process.send({ token, text: slice })))),
    async read(token) {
      const piece = await $.process.read({ token });
      if ('exit' in piece) return undefined;
      return piece.stream === 'stdout' ? piece.text : '';
    },
    close: (token) => $.process.close({ token }),
    sleep: (ms, signal) => $.clock.sleep(ms, { signal }),
  };
}
