import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { startEmbeddingServer } from '../../../test-support/embedding-server.ts';
import { CLI, Scratch } from '../../../test-support/scratch.ts';
import { madeUpToken } from '../../../test-support/secrets.ts';
import { Transcript } from '../../../test-support/transcript.ts';

/** It runs beside this process's servers, which a synchronous call would stop. */
class User extends Scratch {
  configFile = join(this.carryonHome, 'config.json');

  run(...args) {
    return new Promise((resolve) =>
      execFile(process.execPath, [CLI, ...args], { env: this.env, cwd: this.project }, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, stdout, stderr }),
      ),
    );
  }

  async hits(...args) {
    return JSON.parse((await this.run('search', ...args, '--json')).stdout).hits;
  }

  said(id, text, cwd = this.project) {
    new Transcript(id, { cwd }).user(text).save(join(this.claudeDir, 'projects/p', `${id}.jsonl`));
    this.json(['ingest']);
  }

  async withServer() {
    const server = await startEmbeddingServer();
    const embedder = { type: 'endpoint', url: server.url, model: 'small', relatedFrom: 0.8 };
    this.write(this.configFile, `// mine\n${JSON.stringify({ memory: { embedder } })}`);
    return server;
  }
}

it('finds notes by meaning, masked, as they are now, and drops the vector of a forgotten text', async () => {
  const [user, token] = [new User(), madeUpToken()];
  const server = await user.withServer();
  const filler = 'Nothing much is said in this paragraph. '.repeat(9);
  const note = (text) => user.write('.carryon/knowledge/notes/fleet.md', `# Fleet\n\n${filler}\n\n${text} ${filler}`);
  note(`The car needs ${token}.`);
  expect(await user.hits('automobile')).toMatchObject([{ title: 'Fleet', snippet: expect.stringMatching(/^The car/) }]);
  expect(JSON.stringify(server.requests)).not.toContain(token);
  expect(await user.hits('automobile', '--keywords')).toEqual([]);
  note('The dog needs a walk.');
  expect([await user.hits('automobile'), await user.hits('puppy')]).toMatchObject([[], [{ title: 'Fleet' }]]);

  user.json(['note', 'new', 'Parking', '--body', 'The car of Zebulon']);
  user.said('s', 'Tidy the lunch menu');
  await user.run('reindex');
  expect((await user.hits('automobile'))[0]).toMatchObject({ title: 'Parking' });
  const derived = () => readdirSync(join(user.carryonHome, 'catalogues')).length;
  const before = derived();
  user.json(['forget', '--text', 'Zebulon', '--yes']);
  expect(derived()).toBe(before - 1);
});

it('says what is not embedded and why, and turns off and on without losing the settings', async () => {
  const user = new User();
  const server = await user.withServer();
  server.refuses = /poison/;
  user.said('car', 'The car is red');
  user.said('bad', 'poison');
  user.said('private', 'My dog is ill', '/clients/acme');
  user.json(['config', 'set', 'memory.exclude', '["/clients"]']);
  expect((await user.run('semantic')).stdout).toContain('Not embedded yet: 2 events.');

  server.status = 503;
  expect(await user.run('reindex')).toMatchObject({ status: 1 });
  expect((await user.run('status')).stdout).toMatch(/Embedding +2 events to go; .* answered 503/);
  expect(await user.run('semantic', 'status')).toMatchObject({ status: 1, stdout: expect.stringContaining('503') });
  expect((await user.run('doctor')).stdout).toMatch(/FAIL +By meaning .* answered 503/);

  server.status = 200;
  const { refused, ...status } = JSON.parse((await user.run('semantic', 'on', '--json')).stdout);
  expect(status).toMatchObject({ isOn: true, waiting: 0, excluded: 1 });
  expect(user.carryon(['show', ...refused]).stdout).toContain('poison');
  expect((await user.run('status')).stdout).toMatch(/Embedding +the model refused 1 passage/);
  expect((await user.run('doctor')).stdout).toMatch(/ok +By meaning .*memory.exclude.*refused 1 passage/);
  expect(JSON.stringify(server.requests)).not.toContain('dog');

  await user.run('semantic', 'off');
  const { length } = server.requests;
  expect([await user.hits('automobile'), server.requests.length]).toEqual([[], length]);
  await user.run('semantic', 'on');
  expect((await user.hits('automobile'))[0].sessionId).toBe('car');
  expect(readFileSync(user.configFile, 'utf8')).toContain('// mine');
  expect(user.json(['semantic', 'off', '--purge'])).toMatchObject({ isOn: false });
  expect(user.json(['stats']).vectors).toBeNull();
});

it('says what it would download, and changes no setting if a download is refused or is not what was expected', async () => {
  const user = new User();
  const hub = createServer((request, response) => response.writeHead(/nobody/.test(request.url) ? 404 : 200).end('{}'));
  await once(hub.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void hub.close().closeAllConnections());
  user.env.HF_ENDPOINT = `http://127.0.0.1:${hub.address().port}/`;
  const failure = (status, pattern) => ({ status, stderr: expect.stringMatching(pattern) });
  const on = (...args) => user.run('semantic', 'on', ...args);

  expect(await on()).toMatchObject(failure(2, /onnxruntime-node.*98 MB.*all-MiniLM-L6-v2, from 127.*24 MB.*--yes/s));
  expect(await on('--yes')).toMatchObject(failure(1, /tokenizer_config.json .*not the file that was expected/));
  expect(await on('--yes', '--model', 'nobody/nothing')).toMatchObject(failure(1, /answer was 404/));
  expect(await on('--yes', '--model', '../../up')).toMatchObject(failure(2, /neither a folder nor a name/));
  expect(await on('--yes', '--model', '.')).toMatchObject(failure(2, /has no tokenizer_config.json/));
  Object.assign(user.env, { npm_config_registry: `${user.env.HF_ENDPOINT}nobody/` });
  expect(await on('--yes', '--model', 'some/model')).toMatchObject(failure(1, /npm could not install .*404/));
  expect([existsSync(user.configFile), readdirSync(join(user.carryonHome, 'semantic'))]).toEqual([false, ['models']]);
});
