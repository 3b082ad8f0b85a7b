import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { installReleased, installsOf, pluginVersions } from '../test-support/released-plugins.ts';
import { CLI } from '../test-support/scratch.ts';
import { madeUpPassword } from '../test-support/secrets.ts';
import { Claude, injections } from './rig/claude.ts';
import { Codex, shell as codexShell } from './rig/codex.ts';
import { Gemini, shell as geminiShell } from './rig/gemini.ts';
import { Omp, shell, write } from './rig/omp.ts';
import { Opencode, shell as opencodeShell } from './rig/opencode.ts';
import { bash, leaks, placeholderOf, readIn } from './rig/steps.ts';

const REQUEST = 'Move the database settings, and never touch the billing module';

const INSTALLS = [
  { install: 'mod', create: () => Claude.create(), run: bash },
  { install: 'hooks', create: () => Claude.create(), run: bash },
  { install: 'omp', create: () => Omp.create({ install: false }), run: shell },
] as const;

/** These are run headless, since their terminals take long to start. */
const HEADLESS_INSTALLS = [
  { install: 'codex', create: () => Codex.create(), run: codexShell },
  { install: 'gemini', create: () => Gemini.create({ install: false }), run: geminiShell },
  { install: 'opencode', create: () => Opencode.create({ install: false }), run: opencodeShell },
] as const;

describe.each(pluginVersions())('what %s installed', (version) => {
  it.each(INSTALLS)(
    'masks, restores and hands on work with this engine: $install',
    async ({ install, create, run }) => {
      const client = await create();
      installReleased(version, install, client.home, CLI);
      const password = madeUpPassword();
      client.write('.env', `DB_PASSWORD=${password}\n`);
      const copy = (request) => {
        const content = `DB_PASSWORD=${placeholderOf(request, 'DB_PASSWORD')}\n`;
        return client instanceof Omp ? write('.env.local', content) : client.writes('.env.local', content);
      };

      const terminal = await client.open();
      await client.turn(terminal, REQUEST, [run('cat .env'), copy]);
      await client.exit(terminal);
      expect(readIn(client, '.env.local')).toBe(`DB_PASSWORD=${password}\n`);

      const [next] = await client.turn(await client.open(), 'continue');
      expect(injections(next).at(-1)).toContain(`<user-typed>${REQUEST}`);
      expect(leaks(client, { password })).toEqual([]);
      if (install !== 'omp') expect(client.json(['status']).harnesses[0].mode).toBe(install);
    },
  );

  for (const { install, create, run } of HEADLESS_INSTALLS.filter((each) => installsOf(version).includes(each.install)))
    it(`masks and saves with this engine: ${install}`, async () => {
      const client = await create();
      // Codex's one file of settings also names the scripted model.
      const config = client instanceof Codex && join(client.codexHome, 'config.toml');
      const own = config && readFileSync(config, 'utf8');
      installReleased(version, install, client.home, CLI);
      if (config) {
        writeFileSync(config, `${own}\n${readFileSync(config, 'utf8')}`);
        await client.trustHooks();
      }
      const password = madeUpPassword();
      client.write('.env', `DB_PASSWORD=${password}\n`);

      const requests = await client.headless(REQUEST, [run('cat .env')]);
      expect(requests.at(-1)?.text).toMatch(/DB_PASSWORD=\{\{\w+\}\}/);
      await expect.poll(() => client.json(['search', 'billing']).hits[0]?.harness, { timeout: 30_000 }).toBe(install);
      expect(leaks(client, { password })).toEqual([]);
    });
});
