import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { madeUpToken, randomText } from '../test-support/secrets.ts';
import { Claude } from './rig/claude.ts';
import { bash, call, demoServer, leaks, placeholderOf, readIn, seen } from './rig/steps.ts';
import { until } from './rig/terminal.ts';

const PATHS =
  `instructions nestedInstructions memory gitLog gitStatus prompt mention read failing mcpResult mcpFailure largeHead
  previewCut skillBody skillShell commandArgs background monitor subagentRead subagentResult backgroundSubagent bang`.split(
    /\s+/,
  );

/** One session that puts a different made-up secret on every path to the model. `midway` runs between two tool calls. */
async function playEveryPath(claude, midway = () => {}) {
  const secrets = Object.fromEntries(PATHS.map((name) => [name, madeUpToken()]));
  const slug = claude.project.replace(/[^a-zA-Z0-9]/g, '-');
  const files = {
    'CLAUDE.md': `token ${secrets.instructions}\n`,
    'sub/CLAUDE.md': `${secrets.nestedInstructions}\n`,
    [join(claude.claudeDir, 'projects', slug, 'memory/MEMORY.md')]: `- ${secrets.memory}\n`,
    'sub/plain.txt': 'plain\n',
    'config.txt': `A=1\nKEY=${secrets.read}\nB=2\n`,
    'mcp-get.txt': secrets.mcpResult,
    'mcp-fail.txt': secrets.mcpFailure,
    // The client keeps only the first 2,000 characters of a large output, and that cut falls inside the second secret.
    'large.txt': `${secrets.largeHead}\n${'. '.repeat(965)}${secrets.previewCut}\n${'line\n'.repeat(20_000)}`,
    '.claude/skills/demo/SKILL.md': `---\nname: demo\ndescription: A demo\n---\n${secrets.skillBody} !\`cat skillShell.txt\` $ARGUMENTS\n`,
  };
  for (const name of ['mention', 'failing', 'skillShell', 'background', 'monitor', 'subagentRead', 'bang'])
    files[`${name}.txt`] = `${secrets[name]}\n`;
  for (const [path, text] of Object.entries(files)) claude.write(path, text);
  claude.git('commit', '--allow-empty', '-m', `Use ${secrets.gitLog}`);
  claude.write(secrets.gitStatus, '');

  const path = (name) => ({ file_path: join(claude.project, name) });
  const agent = (prompt, run_in_background) =>
    call('Agent', { description: 'Help', prompt, subagent_type: 'general-purpose', run_in_background });
  claude.model.script(
    [call('Read', path('subagentRead.txt')), { text: `First found ${secrets.subagentResult}` }],
    'FIRST_HELPER',
  );
  claude.model.script([{ text: `Second found ${secrets.backgroundSubagent}` }], 'SECOND_HELPER');
  // What runs in the background has to report within this turn, or its report would start another.
  const untilAllReport = ({ text }) => {
    if (['stream ended', 'First found', 'Second found'].every((news) => text.includes(news)))
      return { text: 'All have reported.' };
    claude.model.script([untilAllReport]);
    return bash('sleep 0.3');
  };
  const tools = 'Bash,Read,Edit,Write,Agent,Monitor,Skill,mcp__demo';
  const terminal = await claude.open(demoServer(claude), {
    permissions: ['--permission-mode', 'acceptEdits', '--allowedTools', tools],
  });
  claude.model.script([
    call('Read', path('config.txt')),
    async () => (await midway()) ?? call('Read', path('sub/plain.txt')),
    (request) => {
      const placeholder = placeholderOf(request, 'KEY');
      const old_string = placeholder === 'NOT SEEN' ? 'KEY=' : `KEY=${placeholder}`;
      return call('Edit', { ...path('config.txt'), old_string, new_string: old_string.replace('KEY', 'RENAMED') });
    },
    bash('cat failing.txt; exit 3'),
    call('mcp__demo__get'),
    call('mcp__demo__fail'),
    bash('cat large.txt'),
    call('Skill', { skill: 'demo' }),
    bash('cat background.txt', { run_in_background: true }),
    async (request) => {
      const file_path = seen(request, /written to: (.+?\.output)/);
      await until(
        () => readFileSync(file_path, 'utf8'),
        () => 'The background command printed nothing.',
      );
      return call('Read', { file_path });
    },
    call('ToolSearch', { query: 'select:Monitor' }),
    call('Monitor', { command: 'cat monitor.txt', description: 'Watch', timeout_ms: 5000 }),
    agent('FIRST_HELPER go', false),
    agent('SECOND_HELPER go', true),
    untilAllReport,
  ]);
  await terminal.type(`look at @mention.txt and ${secrets.prompt} ok`);
  await claude.waitForEnd(terminal, 'All have reported.');
  await claude.turn(terminal, `/demo ${secrets.commandArgs}`);
  await claude.turn(terminal, '!cat bang.txt');
  await terminal.type('/compact');
  await terminal.waitFor('Compacted');
  await claude.turn(terminal, 'And now go on after the compaction');
  await claude.exit(terminal);
  return { ...secrets, previewCut: secrets.previewCut.slice(0, 24) };
}

it('sends every planted secret to the model without carryon, so the tests below can fail', async () => {
  const claude = await Claude.create();
  const secrets = await playEveryPath(claude);
  expect([...new Set(leaks(claude, secrets).map((leak) => leak.split(' ')[0]))]).toEqual(PATHS);
});

it('masks every path, round-trips an edit, and explains placeholders once a context', async () => {
  const claude = await Claude.create('mod');
  const secrets = await playEveryPath(claude);
  expect(leaks(claude, secrets)).toEqual([]);
  expect(readIn(claude, 'config.txt')).toBe(`A=1\nRENAMED=${secrets.read}\nB=2\n`);

  const requests = claude.mainRequests();
  expect(requests.at(-2).text.match(/carryon hides secrets/g)).toHaveLength(1);
  const unmarked = (request) =>
    JSON.stringify(request.body.messages.slice(0, 3), (key, value) => (key === 'cache_control' ? undefined : value));
  expect(unmarked(requests.at(-2))).toBe(unmarked(requests[4]));
});

it('does the same when the engine is killed in mid-session', async () => {
  const claude = await Claude.create('mod');
  const secrets = await playEveryPath(claude, async () => void process.kill(claude.engines()[0], 'SIGKILL'));
  expect(leaks(claude, secrets)).toEqual([]);
  expect(readIn(claude, 'config.txt')).toBe(`A=1\nRENAMED=${secrets.read}\nB=2\n`);
});

/** Makes the engine's command fail from now on. */
function breakEngine(claude) {
  const record = join(claude.claudeDir, 'skills/carryon/installed.json');
  claude.write(record, JSON.stringify({ ...JSON.parse(readFileSync(record, 'utf8')), command: ['false'] }));
}

it('does the same when the engine is killed and cannot start again', async () => {
  const claude = await Claude.create('mod');
  const secrets = await playEveryPath(claude, async () => {
    breakEngine(claude);
    process.kill(claude.engines()[0], 'SIGKILL');
    await until(
      () => claude.engines().length === 0,
      () => 'The engine survived.',
    );
  });
  claude.json(['ingest']);
  expect(leaks(claude, secrets)).toEqual([]);
  expect(readIn(claude, 'config.txt')).toBe(`A=1\nRENAMED=${secrets.read}\nB=2\n`);
});

it('leaks nothing and writes no placeholder when the engine never starts', async () => {
  const claude = await Claude.create('mod');
  breakEngine(claude);
  const secrets = await playEveryPath(claude);
  expect(leaks(claude, secrets)).toEqual([]);
  expect(readIn(claude, 'config.txt')).toBe(`A=1\nKEY=${secrets.read}\nB=2\n`);
  expect(claude.mainRequests().at(-2).text).toMatch(/the value behind \{\{\w+_MASKED\}\} is not known/);
});

it("hides a secret file's short values, however the file comes to the model", async () => {
  const claude = await Claude.create('mod');
  const short = () => `z7Q${randomText(2)}9xK2`;
  const secrets = { read: short(), changed: short(), bang: short(), searched: short(), keystore: randomText(20) };
  claude.write('.env', `FRONT_DOOR=${secrets.read}\n`);
  claude.write('.env.production', `BACK_DOOR=${secrets.bang}\n`);
  claude.write('api/.env', `SIDE_DOOR=${secrets.searched}\n`);
  claude.write('release.keystore', `${secrets.keystore}\n`);
  const terminal = await claude.open();
  await claude.turn(terminal, 'Look at the settings', [
    call('Read', { file_path: join(claude.project, '.env') }),
    call('Read', { file_path: join(claude.project, 'release.keystore') }),
    bash('# Where are the doors?\ngrep -rn DOOR api'),
  ]);
  // The client may tell the model what has changed in a file that it read, and attach it again after compaction.
  claude.write('.env', `FRONT_DOOR=${secrets.read}\nCELLAR_DOOR=${secrets.changed}\n`);
  await claude.turn(terminal, 'Go on');
  await claude.turn(terminal, '!cat .env.production');
  await terminal.type('/compact');
  await terminal.waitFor('Compacted');
  await claude.turn(terminal, 'And go on after the compaction');
  await claude.exit(terminal);
  expect(leaks(claude, secrets)).toEqual([]);
  const sent = claude.model.requests.map(({ text }) => text).join();
  expect([...new Set(sent.match(/\w+_DOOR(?==\{\{)/g))]).toEqual(['FRONT_DOOR', 'SIDE_DOOR', 'BACK_DOOR']);
});
