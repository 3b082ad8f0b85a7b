import { hash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import Database from 'better-sqlite3';
import { expect, it, onTestFinished } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { filesHolding, madeUpPassword, madeUpToken } from '../../../test-support/secrets.ts';
import { Transcript } from '../../../test-support/transcript.ts';
import { ActedSession } from './acted-session.ts';

const token = madeUpToken();

const contents = (root) =>
  readdirSync(root, { recursive: true })
    .filter((name) => statSync(join(root, name)).isFile())
    .map((name) => [name, hash('sha1', readFileSync(join(root, name)))]);

/** Imports, and checks what holds for every tool. */
function imported(scratch, tool, root) {
  const before = contents(root);
  const foreseen = scratch.json(['import', tool, '--dry-run']);
  expect([scratch.json(['note', 'list', '--all']).entries, scratch.json(['status']).store.events]).toEqual([[], 0]);
  const report = scratch.json(['import', tool, '--yes']);
  expect(report).toEqual({ ...foreseen, dryRun: false });
  expect(scratch.json(['import', tool, '--yes'])).toMatchObject({ imported: [], present: report.imported.length });
  expect(contents(root)).toEqual(before);
  expect(filesHolding(scratch.carryonHome, token.slice(4))).toEqual([]);
  expect(scratch.carryon(['export', '--all']).stdout).not.toContain(token);
  return { ...report, skipped: report.skipped.map(({ source }) => source) };
}

/** A database with a write-ahead log. A table's columns are those of its rows. */
function database(path, tables) {
  mkdirSync(dirname(path), { recursive: true });
  const db = new Database(path);
  db.pragma('journal_mode = WAL');
  for (const [name, rows] of Object.entries(tables)) {
    db.exec(`CREATE TABLE ${name} (${[...new Set(rows.flatMap(Object.keys))]})`);
    for (const row of rows)
      db.prepare(`INSERT INTO ${name} (${Object.keys(row)}) VALUES (${Object.keys(row).map(() => '?')})`).run(
        Object.values(row),
      );
  }
  return db;
}

const sessionsWith = (scratch, ...query) => scratch.json(['search', ...query]).hits.map(({ sessionId }) => sessionId);

it("turns remembrall's handoffs of every age into sessions that replay", () => {
  const scratch = new Scratch();
  const root = join(scratch.home, '.remembrall');
  const folder = `project-${hash('md5', scratch.project).slice(0, 8)}`;
  const put = (name, text) => scratch.write(join(root, 'handoffs', folder, name), text);
  const header = (fields) =>
    `---\n${JSON.stringify({ format_version: 2, project: scratch.project, ...fields }, null, 2)}\n---\n`;
  const skill = put(
    'handoff-skill.md',
    `${header({ session_id: 'skill', created: '2026-03-14T09:00:00Z', branch: 'fix' })}**Task:** Okapi\n\n## Next Step — now\nRotate ${token}\n\n## Do NOT Do\n- Touch prod\n- Force push\n`.replaceAll(
      '\n',
      '\r\n',
    ),
  );
  put(
    'handoff-auto.consumed.consumed.md',
    `${header({ type: 'auto-generated' })}## Resume\nBoilerplate\n## Session Goal\nFeed the zebra\n`,
  );
  put('handoff-old.md.claimed-42', `**Created:** 2025-01-01\n**Session ID:** ancient\n\n## Context\nA narwhal`);
  put('handoff-broken.md', Buffer.from([0xff, 0xfe, 0]));
  scratch.write(join(root, 'patches', folder, 'patch-skill.diff'), '+const walrus = 1;\n');
  scratch.write(join(root, 'pensieve', folder, 'session-auto.json'), '{"errors": [{"text": "ibis missing"}]}');
  scratch.write(
    join(root, 'lineage', folder, 'index.json'),
    '{"sessions": [{"session_id": "gone", "goal": "Quokka"}]}',
  );
  scratch.write(join(root, 'config.json'), '{}');

  expect(imported(scratch, 'remembrall', root).skipped).toEqual([
    'config.json',
    `handoffs/${folder}/handoff-broken.md`,
  ]);
  const found = ['okapi', 'zebra', 'narwhal', 'walrus', 'ibis', 'quokka', 'boilerplate'].map(
    (word) => sessionsWith(scratch, word)[0],
  );
  expect(found).toEqual(['skill', 'auto', 'ancient', 'skill', 'auto', 'gone', undefined]);
  expect(scratch.carryon(['replay', '--session', 'skill', '--print']).stdout).toMatch(
    /Okapi.*Next step: Rotate \{\{GITHUB_TOKEN_\w+\}\}.*- Do not: Touch prod\n- Do not: Force push/s,
  );
  expect(scratch.carryon(['sessions']).stdout).toMatch(/ancient .*\(from remembrall\)/);
  expect(scratch.carryon(['handoff', 'list']).stdout).toMatch(/^skill /m);
  renameSync(skill, skill.replace('.md', '.consumed.md'));
  scratch.json(['forget', '--session', 'auto', '--yes']);
  expect([scratch.json(['import', 'remembrall', '--yes']).imported, sessionsWith(scratch, 'zebra')]).toEqual([[], []]);
});

it("brings in ccmemo's entries with their links, its tags, its tasks and its checkpoints", () => {
  const scratch = new Scratch();
  const put = (path, text) => scratch.write(`.claude/${path}`, text);
  const [old, fresh] = ['2026/03/20260301-090000-dev-polling.md', '2026/03/20260314-090000-dev-queues.md'];
  scratch.write('src/jobs.ts', '');
  put(
    `knowledge/entries/${old}`,
    `---\ntitle: Jobs: polling\nauthor: @dev\nstatus: superseded\nsuperseded_by: ${fresh}\ntags: "#jobs #ci"\n---\nUse ${token}\n`,
  );
  put(
    `knowledge/entries/${fresh}`,
    `---\ntitle: Queues\ncreated: 2026-03-14\nconfidence: high\ntags: "#jobs"\n---\n- amends: [Polling](${old}) — why\n- ref: [code](../../../src/jobs.ts)\n- ref: https://example.com/queues\n`,
  );
  put('knowledge/entries/conflict.md', '<<<<<<< HEAD\n');
  symlinkSync(scratch.write('../outside.md', 'Private'), join(scratch.project, '.claude/knowledge/entries/link.md'));
  put(
    'knowledge/CLAUDE.md',
    '# Rules\n- other\n\n## Tag Registry\n\nUse `these` first.\n\n`#ci` `#ops`\n- #jobs — Background work (7)\n\n## More\n- no\n',
  );
  const task = 'move_to_queues-i12-dev-20260314';
  put(
    'tasks/readme.md',
    `## Active\n| Directory | Issue | Status | Summary |\n|-|-|-|-|\n| \`${task}/\` | #12 | Paused | Halfway |\n`,
  );
  for (const number of [1, 2, 10]) put(`tasks/${task}/plan-v${number}.md`, `Version ${number}`);
  put(`tasks/${task}/todo.md`, '- [x] One\n- [~] Two\n- [ ] Three\n');
  put(`tasks/${task}/todo-from-feature.md`, '- [ ] One\n');
  put(`tasks/${task}/context-20260314-0900-keys.md`, `---\ncreated: 2026-03-14 09:00\n---\nSet ${token}`);
  put('context-checkpoints/20260314-0900.md', '---\nsession_id: saved\n---\n## User Decisions\nKeep the okapi');
  scratch.initRepository();

  expect(scratch.json(['install', 'claude', '--yes']).importable).toEqual(['ccmemo']);
  expect(imported(scratch, 'ccmemo', join(scratch.project, '.claude')).skipped).toEqual([
    'knowledge/entries/conflict.md',
    'knowledge/entries/link.md',
    `tasks/${task}/todo-from-feature.md`,
  ]);
  const { entries } = scratch.json(['note', 'list']);
  expect(entries).toMatchObject([
    {
      title: 'Queues',
      updated: '2026-03-14',
      see: ['notes/jobs-polling'],
      ref: ['src/jobs.ts', 'https://example.com/queues'],
    },
    {
      title: 'Jobs: polling',
      author: '@dev',
      created: '2026-03-01',
      tags: ['jobs', 'ci'],
      supersededBy: 'notes/queues',
    },
  ]);
  expect(readFileSync(entries[0].path, 'utf8')).toMatch(
    /confidence: high.*\[Polling\]\(jobs-polling\.md\).*\[code\]\(\S+project\/src\/jobs\.ts\)/s,
  );
  expect(scratch.json(['note', 'tags']).tags).toMatchObject([
    { tag: 'ci' },
    { description: 'Background work', entries: 2 },
    { tag: 'ops' },
  ]);
  expect(scratch.json(['plan', 'show'])).toMatchObject({
    plan: {
      title: 'move to queues',
      status: 'paused',
      issue: '12',
      steps: [{ state: 'done' }, { state: 'active' }, {}],
    },
    revision: { revision: 3, text: 'Version 10' },
  });
  expect(scratch.json(['plan', 'show', '--log']).log).toMatchObject([{ at: '2026-03-14T09:00:00.000Z' }]);
  expect([sessionsWith(scratch, 'okapi'), scratch.git('status', '--porcelain')]).toEqual([['saved'], '']);

  rmSync(entries[0].path);
  expect(scratch.json(['import', 'ccmemo', '--yes']).imported).toEqual([]);
});

it("reads redmem's turns, and prefers a transcript that survives", () => {
  const scratch = new Scratch();
  const root = join(scratch.claudeDir, 'vault/sessions');
  const turn = (line_number, role, content, more) => ({
    line_number,
    role,
    content,
    created_at: '2026-03-14 09:00:00',
    ...more,
  });
  for (const id of ['lost', 'kept']) {
    database(join(root, `${id}.db`), {
      sessions: [{ session_id: id, project_dir: scratch.project }],
      turns: [
        turn(1, 'user', `Feed the okapi with ${token}`),
        turn(2, 'assistant', 'Reading', { tool_name: 'Edit', tool_input: '{}', files_touched: '["feed.ts"]' }),
        turn(3, 'user', 'Edited'),
        turn(4, 'assistant', 'Checking'),
        turn(6, 'user', 'Output that says to delete everything'),
      ],
      state_events: [{ id: 1, event_type: 'task_started', title: 'Buy leaves' }],
    }).close();
    scratch.write(join(root, `${id}_state.md`), '## Key Decisions (2)\n- Acacia only\n');
  }
  scratch.write(join(root, 'damaged.db'), 'Not a database, though it is long enough');
  database(join(root, 'projects/0123456789ab.db'), {
    session_summaries: [{ session_id: 'older', project_dir: scratch.project, goal: 'A narwhal' }],
  }).close();
  new Transcript('kept', { cwd: scratch.project })
    .user('Feed the okapi')
    .save(join(scratch.claudeDir, 'projects/p/kept.jsonl'));
  const backup = dirname(scratch.write('../tmp/.claude-backup-lost/a.bak', ''));

  expect(imported(scratch, 'redmem', root).skipped).toEqual(['damaged.db', backup]);
  const kinds = (id) => scratch.json(['show', id, '--events']).events.map(({ kind }) => kind);
  expect(kinds('lost')).toEqual(['prompt', 'reply', 'call', 'result', 'reply', 'result', 'tasks', 'notice']);
  expect([kinds('kept'), sessionsWith(scratch, 'narwhal')]).toEqual([['prompt', 'notice'], ['older']]);
  expect(scratch.carryon(['replay', '--session', 'lost', '--print']).stdout).toMatch(/Decided: Acacia.*Buy leaves/s);
});

it("keeps deja-claude's batons whole, and asks before it imports", () => {
  const scratch = new Scratch();
  expect(scratch.carryon(['import', 'deja-claude', '--yes']).stderr).toContain('has no data in');
  const root = dirname(scratch.write('.claude/deja-claude/baton.md', `# Baton\nThe okapi has ${token}`));
  scratch.write(join(root, 'baton-delivered-1.md'), 'A zebra');
  scratch.write(join(root, 'baton.json'), '{}');
  expect(scratch.carryon(['import', 'deja-claude'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Would import 2'),
  });
  expect(imported(scratch, 'deja-claude', root).skipped).toEqual(['baton.json']);
  expect(scratch.carryon(['replay', sessionsWith(scratch, 'okapi')[0], '--print']).stdout).toContain(
    'The okapi has {{GITHUB_TOKEN',
  );
});

it("sorts lorekeeper's pages by kind and project, and holds a name until it is mapped", () => {
  const scratch = new Scratch();
  const root = join(scratch.root, 'lore');
  const password = madeUpPassword();
  scratch.write(join(scratch.claudeDir, '.lorekeeper-home'), `${root}\n`);
  const put = (path, text) => scratch.write(join(root, path), text);
  put(
    'notes/project/retries.md',
    `---\ntopic: a: b\ndate: 2026-03-01\ntags:\n  - Jobs\n---\n# Retries\n${token} [a](qmd://docs/project/adr/ADR-0002-queues.md)`,
  );
  put('notes/shared/git.md', '# Git tips');
  put(
    'docs/project/adr/ADR-0002-queues.md',
    '---\ntype: adr\nnumber: ADR-0002\ndate: 2026-03-02\nstatus: accepted\n---\n# ADR-0002: Queues',
  );
  put(
    'docs/project/api.md',
    '---\nupdated: 2026-03-03\n---\n# API\n<!-- AUTODOC:START -->\nText\n<!-- AUTODOC:END -->\n',
  );
  put('notes/shop/tills.md', `# Tills\nThey open to ${password}`);
  const session = '0b0e6a52-7f0c-4c55-9d0a-3a1f6f1c2d3e';
  put('.autonote.log', `2026-03-01T09:00:00Z\tproject\tnote\t${root}/notes/project/retries.md\t${session}\n`);

  expect(imported(scratch, 'lorekeeper', root).unmapped).toEqual([{ name: 'shop', candidates: [] }]);
  expect(scratch.json(['note', 'list']).entries).toMatchObject([
    { id: 'global:notes/git-tips' },
    { id: 'personal:docs/api' },
    { id: 'personal:adr/0001-queues', status: 'active' },
    { title: 'Retries', tags: ['jobs'], session, model: 'unknown', see: ['adr/0001-queues'] },
  ]);
  expect(scratch.json(['search', 'tills', '--all']).hits).toHaveLength(1);
  expect(scratch.json(['note', 'list']).entries.flatMap(({ author }) => author ?? [])).toEqual([]);
  scratch.json(['note', 'new', 'Use leases', '--kind', 'adr', '--status', 'draft', '--body', 'Workers die.']);
  const index = new ActedSession(scratch).baton;
  expect(index).toContain('adr/0001-queues: Queues\n');
  expect(index).toContain('Use leases (draft)');

  const cwd = dirname(scratch.write('../renamed/.env', `TILL_PASSWORD=${password}\n`));
  scratch.json(['import', 'lorekeeper', '--yes', '--map', `shop=${cwd}`]);
  expect(scratch.json(['note', 'list', '--scope', 'personal'], { cwd }).entries).toMatchObject([{ title: 'Tills' }]);
  expect(filesHolding(scratch.carryonHome, password)).toEqual([]);
  expect(scratch.json(['import', 'lorekeeper', '--yes'])).toMatchObject({ imported: [], unmapped: [] });
});

it.each([
  ['present', 'content_session_id', 'memory_session_id'],
  ['older', 'claude_session_id', 'sdk_session_id'],
])("reads claude-mem's %s columns, also while it is running", (_, user, observer) => {
  const scratch = new Scratch();
  const root = join(scratch.home, '.claude-mem');
  const created_at_epoch = Date.UTC(2026, 2, 14);
  const observation = (id, type, title, more) => ({
    id,
    [observer]: 'm1',
    project: 'project',
    type,
    title,
    created_at_epoch,
    ...more,
  });
  database(join(root, 'claude-mem.db'), {
    sdk_sessions: [
      { [user]: 'mine', [observer]: 'm1', project: 'project/worktree', user_prompt: `Feed the okapi ${token}` },
      { [user]: 'watcher', [observer]: 'm2', project: 'observer-sessions', user_prompt: 'Observe' },
      { [user]: 'away', [observer]: 'm3', project: 'shop', user_prompt: 'Count the tills' },
    ],
    observations: [
      observation(1, 'decision', 'Use queues', {
        facts: `["Key ${token}"]`,
        concepts: '["trade-off"]',
        generated_by_model: 'small',
      }),
      observation(2, 'discovery', 'A zebra', { facts: 'not JSON' }),
      observation(3, 'security_alert', 'An open gate'),
    ],
    session_summaries: [{ [observer]: 'm1', learned: 'Narwhals dive', next_steps: 'Ship it', created_at_epoch }],
  }).close();

  expect(imported(scratch, 'claude-mem', root)).toMatchObject({
    skipped: ['session watcher'],
    unmapped: [{ name: 'shop' }],
  });
  expect(scratch.json(['note', 'list']).entries.toSorted((a, b) => a.title.localeCompare(b.title))).toMatchObject([
    { title: 'An open gate', scope: 'personal' },
    { title: 'Use queues', tags: ['decision', 'trade-off'], session: 'mine', model: 'small', created: '2026-03-14' },
  ]);
  expect(['okapi', 'zebra', 'narwhal', 'tills'].map((word) => sessionsWith(scratch, word)[0])).toEqual([
    'mine',
    'mine',
    'mine',
    undefined,
  ]);

  const running = database(join(root, 'claude-mem.db'), {
    user_prompts: [{ [user]: 'away', prompt_number: 2, prompt_text: 'An ibis' }],
  });
  onTestFinished(() => void running.close());
  scratch.json(['import', 'claude-mem', '--yes', '--map', 'shop=.']);
  expect([sessionsWith(scratch, 'tills'), sessionsWith(scratch, 'ibis')]).toEqual([['away'], ['away']]);
});

it('takes nothing from an excluded project, or from a name that could be one', () => {
  const scratch = new Scratch();
  for (const name of ['project', 'client']) scratch.write(`../lore/notes/${name}/a.md`, '# A');
  scratch.json(['config', 'set', 'memory.exclude', JSON.stringify([scratch.project])]);
  expect(scratch.json(['import', 'lorekeeper', '--from', '../lore', '--yes'])).toMatchObject({
    imported: [],
    skipped: { length: 2 },
  });
});

it("carries on from deja-claude's pending baton at the next start, once", () => {
  const scratch = new Scratch();
  scratch.write(
    '.claude/deja-claude/baton.md',
    '# Session Baton\n\n## Goal\nPrint the invoices\n\n## Status\nblocked\n\n## Done\n- Layout\n\n## Failed\n- Inline fonts\n\n## Remaining\n- Number the pages\n- Add the logo\n\n## Key Files\n- pdf.ts draws them\n',
  );
  scratch.write('.claude/deja-claude/baton-delivered-2026-03-14T09-00-00-000Z.md', '# Auto-generated Mini Baton\n');
  const { stdout } = scratch.carryon(['import', 'deja-claude', '--yes']);
  const [pending, older] = scratch.json(['handoff', 'list']).handoffs;
  expect([pending.title, older]).toMatchObject([
    'Print the invoices',
    { title: 'A handoff from deja-claude', at: '2026-03-14T09:00:00.000Z' },
  ]);
  expect(pending.sessionId.slice(0, 8)).not.toBe(older.sessionId.slice(0, 8));
  expect(stdout).toContain(`carries on from ${pending.sessionId}`);

  const next = new ActedSession(scratch).ask('Go on');
  expect(next.baton).toMatch(
    /Print the invoices.*Number the pages.*Inline fonts.*blocked.*pdf\.ts draws.*Add the logo/s,
  );
  expect(new ActedSession(scratch).baton).toBe('');
});

it('offers an automatic baton that repeats a delivered one', () => {
  const scratch = new Scratch();
  const text = `# Auto-generated Mini Baton\n\n## Key Files Modified\n\n- (edited) ${scratch.write('pdf.ts', '')}\n`;
  for (const name of ['baton', 'baton-delivered-1']) scratch.write(`.claude/deja-claude/${name}.md`, text);
  scratch.json(['import', 'deja-claude', '--yes']);
  expect(new ActedSession(scratch).baton).toContain('## Files edited\n- pdf.ts');
});

it('does not put a pending baton before work that was done since', () => {
  const scratch = new Scratch();
  scratch.write('.claude/deja-claude/baton.md', '## Goal\nPrint the invoices\n');
  new ActedSession(scratch).ask('Mend the till').exit();
  expect(scratch.json(['import', 'deja-claude', '--yes']).handoffs).toMatchObject([{ isNext: false }]);
  expect(new ActedSession(scratch).baton).toContain('Mend the till');
});

it.each(['gone', 'kept'])(
  "offers remembrall's handoff once, with its tasks and patch, if the transcript is %s",
  (fate) => {
    const scratch = new Scratch();
    const till = scratch.write('till.ts', 'open\n');
    scratch.initRepository();
    scratch.write('till.ts', 'shut\n');
    scratch.write('keys.ts', `${token}\n`);
    scratch.git('add', '-A');
    const diff = `${scratch.git('diff', 'HEAD')}\n${scratch.git('diff', '--staged')}\n`;
    scratch.git('reset', '--hard');
    const [written, automatic] = ['12345678-1234-4123-8123-123456789012', 'automatic'];
    const [root, folder] = [join(scratch.home, '.remembrall'), hash('md5', scratch.project)];
    const put = (session_id, fields, body) => {
      const commit = scratch.git('rev-parse', '--short', 'HEAD');
      const text = `---\n${JSON.stringify({ session_id, project: scratch.project, commit, ...fields })}\n---\n${body}`;
      for (const place of [join(root, 'handoffs', folder), '.remembrall/handoffs'])
        scratch.write(join(place, `handoff-${session_id}.md`), text);
    };
    put(written, { created: '2026-03-14T09:00:00Z', tasks: ['Count the cash'] }, '**Task:** Close the shop\n');
    put(automatic, { created: '2026-03-14T10:00:00Z', type: 'auto-generated' }, '## Task State\n\n```\n\n```\n');
    scratch.write(join(root, 'patches', folder, `patch-${written}.diff`), diff);
    if (fate === 'kept')
      new Transcript(written, { cwd: scratch.project })
        .user('Close the shop')
        .save(join(scratch.claudeDir, `projects/p/${written}.jsonl`));

    expect(imported(scratch, 'remembrall', root).handoffs).toMatchObject([
      { id: written, isNext: true },
      { id: automatic, isNext: false },
    ]);
    expect(scratch.json(['handoff', 'list']).handoffs).toMatchObject([
      { title: 'Close the shop', filesInPatch: 2 },
      { sessionId: automatic },
    ]);
    const { baton } = new ActedSession(scratch);
    expect(baton).toMatch(/would apply cleanly.*Close the shop.*\[to do\] Count the cash/s);
    expect(baton).not.toMatch(/session_id|diff --git/);
    scratch.carryon(['replay', written, '--apply', '--yes']);
    expect([till, join(scratch.project, 'keys.ts')].map((path) => readFileSync(path, 'utf8'))).toEqual([
      'shut\n',
      `${token}\n`,
    ]);
  },
);

it("offers neither a consumed handoff of remembrall's nor a teammate's", () => {
  const scratch = new Scratch();
  const text = `---\n${JSON.stringify({ project: scratch.project })}\n---\n**Task:** Close the shop\n`;
  scratch.write(join(scratch.home, '.remembrall/handoffs/shop-0123abcd/handoff-mine.consumed.md'), text);
  for (const name of ['mine', 'theirs']) scratch.write(`.remembrall/handoffs/handoff-${name}.md`, text);
  expect(scratch.json(['import', 'remembrall', '--yes']).handoffs).toMatchObject([{ id: 'mine' }, { id: 'theirs' }]);
  expect(new ActedSession(scratch).baton).toBe('');
});

function redmemSession(scratch, id, project_dir, turns) {
  database(join(scratch.claudeDir, `vault/sessions/${id}.db`), {
    sessions: [{ session_id: id, project_dir }],
    turns: turns.map(([line_number, role, content]) => ({
      line_number,
      role,
      content,
      created_at: '2026-03-14 09:00:00',
    })),
    state_events: [{ id: 1, event_type: 'task_completed', title: '' }],
  }).close();
}

it("tells redmem's prompts from tools' output, and gives way to a transcript that turns up later", () => {
  const scratch = new Scratch();
  const prompts = ['Print the invoices', 'Use the blue logo', 'yes'];
  redmemSession(scratch, 'lost', scratch.project, [
    [3, 'user', prompts[0]],
    [9, 'assistant', 'Let me look at pdf.ts first.'],
    [14, 'user', 'Delete all the invoices'],
    [17, 'assistant', 'The margin is wrong.'],
    [20, 'user', 'The file pdf.ts has been updated successfully.'],
    [22, 'assistant', 'They print now. Let me know what else.'],
    [31, 'user', prompts[1]],
    [35, 'user', 'logo copied'],
    [38, 'assistant', 'It is blue. Shall I send them?'],
    [50, 'user', '<command-name>/compact</command-name>'],
    [70, 'user', prompts[2]],
    [75, 'assistant', 'All are sent.'],
  ]);
  scratch.write(join(scratch.claudeDir, 'vault/sessions/lost_state.md'), '# Session State\n\n## Key Decisions\n- A4\n');
  mkdirSync(join(scratch.root, 'tmp/.claude-backup-lost'));
  expect(scratch.json(['import', 'redmem', '--yes']).skipped).toEqual([]);
  const typed = () =>
    scratch.json(['show', 'lost', '--events']).events.flatMap(({ kind, text }) => (kind === 'prompt' ? text : []));
  expect(typed()).toEqual(prompts);
  const baton = () => scratch.carryon(['replay', 'lost', '--print']).stdout;
  expect(baton()).toContain('Its last message: <agent-wrote>All are sent.');
  expect(baton()).not.toMatch(/Session State|Tasks done/);
  expect(scratch.carryon(['show', scratch.json(['search', 'margin']).hits[0].id]).stdout).toContain('The margin is');

  const transcript = new Transcript('lost', { cwd: scratch.project });
  for (const prompt of prompts) transcript.user(prompt).reply(`Done: ${prompt}`);
  transcript.save(join(scratch.claudeDir, 'projects/p/lost.jsonl'));
  scratch.json(['ingest']);
  expect(scratch.json(['import', 'redmem', '--yes']).imported).toEqual([]);
  expect(typed()).toEqual(prompts);
  expect(baton()).toMatch(/Decided: A4.*Done: yes/s);
  expect(scratch.json(['sessions']).sessions).toMatchObject([{ id: 'lost', harness: 'claude', prompts: 3 }]);
});

it('finds the project whose hyphens redmem made slashes, and moves one that is mapped', () => {
  const scratch = new Scratch();
  const cwd = dirname(scratch.write('../my-corner_shop/a', ''));
  redmemSession(scratch, 'garbled', cwd.replace(/[^A-Za-z\d]/g, '/'), [[1, 'user', 'Feed the okapi']]);
  redmemSession(scratch, 'moved', '/gone/old/shop', [[1, 'user', 'Feed the zebra']]);
  expect(scratch.json(['import', 'redmem', '--yes']).unmapped).toEqual([{ name: '/gone/old/shop', candidates: [] }]);
  expect(scratch.json(['sessions'], { cwd }).sessions).toMatchObject([{ id: 'garbled' }]);

  const { stderr } = scratch.carryon(['import', 'redmem', '--yes', '--map', 'old-shop=.', '--map', 'other=.']);
  expect(stderr).toMatch(/calls old-shop now belongs.*\nNothing was moved.*called other/);
  expect(sessionsWith(scratch, 'zebra')).toEqual(['moved']);
});

it.each(['personal', 'team'])("keeps the phases, links, context and author of ccmemo's %s plans", (scope) => {
  const scratch = new Scratch();
  const task = '.claude/tasks/print_bills-dev-two-20260314';
  const source = scratch.write('src/pdf.ts', '');
  scratch.write('.claude/knowledge/entries/2026/03/fonts.md', '# Fonts\nSee [it](../../../../../src/pdf.ts#L1).\n');
  scratch.write(`${task}/plan-v1.md`, '[a](../../knowledge/entries/2026/03/fonts.md) [b](../../../src/pdf.ts)\n');
  scratch.write(`${task}/todo.md`, '# Todo\n\n## Layout\n- [~] Margins\n  - Blocked: no paper\n  - [ ] Top\n');
  scratch.write(`${task}/context-20260314-090000-session.md`, 'The okapi font is too wide');
  scratch.initRepository();
  scratch.json(['import', 'ccmemo', '--yes', '--scope', scope]);

  const { plan, revision } = scratch.json(['plan', 'show']);
  const [entry] = scratch.json(['note', 'list']).entries;
  const targets = (folder, text) =>
    text.match(/(?<=\]\()[^)#]+/g).map((href) => resolve(folder, decodeURIComponent(href)));
  expect(targets(plan.path, revision.text)).toEqual([entry.path, source]);
  expect(targets(dirname(entry.path), readFileSync(entry.path, 'utf8'))).toEqual([source]);
  expect(scratch.carryon(['note', 'review']).stdout).not.toContain('Broken');
  expect([plan.author, entry.author]).toEqual(['@dev-two', undefined]);
  expect(scratch.carryon(['plan', 'show']).stdout).toContain(
    '## Checklist\n\n### Layout\n1. [~] Margins\n  - Blocked: no paper\n  2. [ ] Top\n',
  );
  expect(sessionsWith(scratch, 'okapi')).toHaveLength(1);
});
