import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { madeUpPassword, madeUpToken, randomText } from '../test-support/secrets.ts';
import { Claude } from './rig/claude.ts';
import { editLine, Omp, read, shell, write } from './rig/omp.ts';
import { bash, call, leaks, placeholderOf, readIn, seen } from './rig/steps.ts';

const CLAUDE_TOOLS = {
  run: bash,
  read: (client, path) => call('Read', { file_path: join(client.project, path) }),
  write: (client, path, content) => call('Write', { file_path: join(client.project, path), content }),
};

const HARNESSES = {
  'Claude Code with the mod': {
    ...CLAUDE_TOOLS,
    create: () => Claude.create('mod'),
    moveDatabase: (client) => (request) => {
      const line = seen(request, /(DATABASE_URL=\S+\/shop)/);
      return call('Edit', {
        file_path: join(client.project, 'api/.env'),
        old_string: line,
        new_string: line.replace(':5432/', ':6432/'),
      });
    },
  },
  // Here the old text of an edit can hold no placeholder.
  'Claude Code with the fallback hooks': {
    ...CLAUDE_TOOLS,
    create: () => Claude.create('hooks'),
    moveDatabase: (client) =>
      call('Edit', { file_path: join(client.project, 'api/.env'), old_string: ':5432/', new_string: ':6432/' }),
  },
  omp: {
    run: shell,
    read: (_, path) => read(path),
    write: (_, path, content) => write(path, content),
    create: () => Omp.create(),
    moveDatabase: () => editLine(3, (line) => line.replace(':5432/', ':6432/')),
  },
};

it.each(Object.keys(HARNESSES))('%s works as usual in an ordinary set-up, and is sent no secret', async (name) => {
  const harness = HARNESSES[name];
  if (process.env.WSL_FOLDER) vi.stubEnv('TMPDIR', process.env.WSL_FOLDER);
  onTestFinished(() => void vi.unstubAllEnvs());
  const client = await harness.create();
  const secrets = {
    token: madeUpToken(),
    password: `Xq7"&$${madeUpPassword()}`,
    inUrl: madeUpPassword(),
    old: madeUpPassword(),
    pin: `PIN=48${Math.floor(1e5 + Math.random() * 9e5)}7`,
    wifi: 'correct horse battery',
  };
  Object.assign(client.env, {
    PWD: client.project,
    OLDPWD: '/mnt/c/Users/alice/code/blog',
    WSL_DISTRO_NAME: 'Ubuntu-24.04',
    SSH_AUTH_SOCK: `/tmp/ssh-${randomText(12)}/agent.4821`,
    XAUTHORITY: '/run/user/1000/.mutter-Xwaylandauth.7KQ2X2',
    PASSWORD_STORE_DIR: '/mnt/c/Users/alice/.password-store',
    STARSHIP_SESSION_KEY: '2938471029384756',
    GITHUB_TOKEN: secrets.token,
  });
  const settings = [
    'OPENAI_MODEL=gpt-4o-mini-2024-07-18',
    'NEXT_PUBLIC_FLAGS=new-checkout,dark-mode',
    `DATABASE_URL=postgres://app:${secrets.inUrl}@db:5432/shop`,
    `DB_PASSWORD="${secrets.password.replace(/["$]/g, '\\$&')}" # was ${secrets.old}`,
    `export ADMIN_${secrets.pin}`,
    `WIFI='${secrets.wifi}'`,
    '',
  ].join('\n');
  client.write('api/.env', settings);
  client.write('.npmrc', 'save-exact=true\n');
  client.git('add', '-A');
  client.git('commit', '-m', 'Add the settings');

  const requests = await client.headless('Move the database, and write its config', [
    harness.run('pwd; echo "$OLDPWD $GITHUB_TOKEN"; git rev-parse HEAD; cat .npmrc'),
    harness.read(client, 'api/.env'),
    harness.moveDatabase(client),
    (request) =>
      harness.write(client, 'config.json', `{"password":"${seen(request, /DB_PASSWORD=\\?"(\{\{\w+\}\})/)}"}`),
    (request) => harness.write(client, 'config.yml', `pin: ${placeholderOf(request, 'ADMIN_PIN')}\n`),
    harness.run('git diff; git show HEAD:api/.env; bash -c "cat api/.env"; cat config.json'),
  ]);

  const { text } = requests.at(-1);
  for (const harmless of [
    `${client.project}\n`,
    client.git('rev-parse', 'HEAD'),
    'gpt-4o-mini-2024-07-18',
    'new-checkout,dark-mode',
    '@db:6432/shop',
  ])
    expect(text).toContain(harmless);
  expect(readIn(client, 'api/.env')).toBe(settings.replace(':5432/', ':6432/'));
  expect(JSON.parse(readIn(client, 'config.json'))).toEqual({ password: secrets.password });
  expect(readIn(client, 'config.yml')).toBe(`pin: "${secrets.pin.slice(4)}"\n`);
  expect(leaks(client, secrets)).toEqual([]);
  expect(client.carryon(['doctor']).stdout).toContain('nothing in your paths');
});
