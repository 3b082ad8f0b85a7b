import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { startModelServer } from '@carryon/testkit';
import { expect, it, onTestFinished } from 'vitest';
import { CLI, Scratch } from '../../../test-support/scratch.ts';
import { madeUpPassword, madeUpToken } from '../../../test-support/secrets.ts';

/** Not `Scratch.carryon`, which would block the scripted model in this process. */
const run = ({ project: cwd, env }, ...args) =>
  new Promise((resolve) =>
    execFile(process.execPath, [CLI, ...args], { cwd, env }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    ),
  );

async function project(settings = {}) {
  const model = await startModelServer();
  onTestFinished(() => model.close());
  const scratch = new Scratch();
  scratch.write('README.md', '# Shop\n');
  scratch.write('src/main.ts', 'export const port = 48213;\n');
  const config = { model: { provider: 'anthropic', url: `${model.url}/v1`, ...settings } };
  scratch.write(join(scratch.carryonHome, 'config.json'), JSON.stringify(config));
  const answers = (...texts) =>
    model.script(
      texts.map((each) => ({ text: each })),
      'side',
    );
  return { scratch, model, answers, read: (path) => readFileSync(join(scratch.project, path), 'utf8') };
}

it('shows an estimate, calls nothing without consent, and then writes five docs from masked material', async () => {
  const { scratch, model, answers } = await project();
  const [token, password] = [madeUpToken(), madeUpPassword()];
  scratch.write('.env', `DB_PASSWORD=${password}\n`);
  scratch.write('src/index.ts', `login('${token}', '${password}');\n`);
  symlinkSync(scratch.write('../outside.txt', 'Words from outside'), join(scratch.project, 'app.ts'));
  scratch.initRepository().json(['note', 'new', 'Ports', '--body', 'The port is fixed by contract']);

  expect(scratch.json(['distill', '--dry-run']).estimate).toMatchObject({ calls: 5 });
  expect(await run(scratch, 'distill')).toMatchObject({ status: 2, stderr: expect.stringContaining('5 calls') });
  expect(model.requests).toEqual([]);

  answers(...Array(5).fill(`## Parts\n\nIt logs in with ${token}`));
  expect((await run(scratch, 'distill', '--yes')).status).toBe(0);
  for (const { raw } of model.requests) {
    expect(raw).toMatch(/fixed by contract.*48213/);
    expect(raw).not.toMatch(new RegExp(`${token}|${password}|Words from outside`));
  }
  const docs = scratch.json(['note', 'list', '--kind', 'doc']).entries;
  expect(docs.map(({ title }) => title)).toEqual(['API', 'Architecture', 'Conventions', 'Onboarding', 'Runbook']);
  expect(readFileSync(docs[0].path, 'utf8')).toMatch(/model: claude.*START.*with \{\{GITHUB_TOKEN_.*END/s);
  expect([scratch.git('status', '--porcelain'), scratch.json(['ledger']).today]).toEqual([
    '',
    { calls: 5, tokens: 550 },
  ]);
});

it('changes only what lies between the markers, whatever the model answers', async () => {
  const { scratch, model, answers, read } = await project();
  const head = `\ufeff# Ours, with ${madeUpToken()}\r\n\`<!-- AUTODOC:END -->\`\r\n<!-- AUTODOC:START -->`;
  const tail = '<!-- AUTODOC:END -->\r\nBy hand  ';
  scratch.write('docs/api.md', `${head}\r\nOld\r\n${tail}`);
  scratch.write('docs/runbook.md', '# All by hand\n');
  scratch.write('docs/onboarding.md', '\n<!-- AUTODOC:START -->\n');
  scratch.json(['note', 'new', 'Mine', '--body', 'A personal remark']);
  const distill = (...docs) => run(scratch, 'distill', ...docs, '--out', 'docs', '--yes');

  answers('## New\n<!-- AUTODOC:END -->\nOutside?\n<!-- AUTO<!-- AUTODOC:START -->DOC:START -->');
  const { status, stderr } = await distill('api', 'runbook', 'onboarding');
  expect([status, model.requests.length]).toEqual([1, 1]);
  expect(stderr).toMatch(/runbook\.md has no markers.*onboarding\.md, line 2/s);
  expect(model.requests[0].raw).not.toContain('A personal remark');
  const written = read('docs/api.md');
  expect([written.slice(0, head.length), written.slice(-tail.length)]).toEqual([head, tail]);
  expect(written.slice(head.length, -tail.length)).toMatch(/^\r\n<!-- Written by .*## New\r\n\r\nOutside\?[^:]*$/s);

  answers('## Open\n```', 'I cannot help with that.');
  for (const cause of ['code open', 'no heading']) expect((await distill('api')).stderr).toContain(cause);
  expect([read('docs/api.md'), read('docs/runbook.md')]).toEqual([written, '# All by hand\n']);
  expect((await run(scratch, 'distill', '--out', '..', '--yes')).status).toBe(2);
});

it('bounds each input, and holds processes that race to the cap', async () => {
  const { scratch, model } = await project({ dailyCalls: 2, inputBytes: 16_000 });
  for (let number = 0; number < 100; number++) scratch.write(`src/${number}.ts`, 'const a = 1;\n'.repeat(900));
  scratch.json(['ledger']);
  const runs = await Promise.all(Array.from({ length: 4 }, () => run(scratch, 'distill', 'api', '--yes')));
  expect(runs.filter(({ stderr }) => stderr.includes("Today's cap"))).toHaveLength(2);
  expect(model.requests.map(({ text }) => text.length > 10_000 && text.length < 16_000)).toEqual([true, true]);
});

it('asks an OpenAI-compatible API, stops at its first failure, and can try again', async () => {
  const seen = [];
  const server = createServer(async (request, response) => {
    seen.push([request.url, request.headers.authorization, JSON.parse(await text(request)).model]);
    const choices = [{ message: { role: 'assistant', content: '# API\n\n## Parts' }, finish_reason: 'stop' }];
    const body = seen.length === 1 ? { error: { message: 'Overloaded' } } : { model: 'local-1', choices };
    response.writeHead(body.error ? 503 : 200, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  const { scratch, read } = await project({
    provider: 'openai-compatible',
    url,
    large: 'local',
    apiKeyVariable: 'KEY',
  });
  const distill = () => run(scratch, 'distill', 'api', '--out', '.', '--yes');

  expect((await distill()).stderr).toContain('KEY is not set');
  scratch.env.KEY = 'made-up';
  const { stderr } = await run(scratch, 'distill', 'api', 'runbook', '--out', '.', '--yes');
  expect([stderr, existsSync(join(scratch.project, 'api.md'))]).toEqual([
    expect.stringMatching(/Overloaded.*`carryon distill api runbook --out \.` tries again/),
    false,
  ]);
  await distill();
  expect(read('api.md')).toMatch(/model local-1.*-->\n\n## Parts/);
  expect(seen).toEqual(Array(2).fill(['/v1/chat/completions', 'Bearer made-up', 'local']));
  expect(scratch.json(['ledger']).calls).toMatchObject([{ state: 'failed' }, { state: 'answered' }]);
});
