import { execFile, execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { connectToTeam } from '@carryon/backend-postgres';
import { eventPages } from '@carryon/memory';
import { query } from '../../../test-support/postgres.ts';
import { CLI, Scratch } from '../../../test-support/scratch.ts';
import { Transcript } from '../../../test-support/transcript.ts';

/** One person's machine, with a clone of the same repository as `other`'s, or with a new one. */
export class Machine extends Scratch {
  constructor(other?: Machine) {
    super();
    if (other) execFileSync('git', ['clone', '-q', other.project, this.project], { env: this.env });
    else {
      this.write('app.ts', 'export const one = 1;\n');
      this.initRepository();
    }
  }

  /** Saves the transcript of a past session in `cwd`, and returns its id. */
  talk(prompts: string[], cwd = this.project): string {
    const transcript = new Transcript(undefined, { cwd });
    for (const prompt of prompts) transcript.user(prompt).reply('Done.');
    transcript.save(join(this.claudeDir, 'projects/any', `${transcript.sessionId}.jsonl`));
    return transcript.sessionId;
  }

  /** The sessions that a search finds. */
  found(...args: string[]): string[] {
    return [
      ...new Set<string>(this.json(['search', ...args]).hits.map(({ sessionId }: { sessionId: string }) => sessionId)),
    ];
  }

  /** Runs the CLI while the test goes on. */
  start(args: string[]): Promise<{ status: unknown; stdout: string; stderr: string }> {
    return new Promise((resolve) =>
      execFile(process.execPath, [CLI, ...args], { cwd: this.project, env: this.env }, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, stdout, stderr }),
      ),
    );
  }
}

/** A member's sessions on the server, in the order that they arrived, each with its events and its handoff. */
export async function onServer(url: string) {
  const { store } = await connectToTeam(url, { env: {} });
  const sessions = [];
  for (const { id } of await store.statistics({})) {
    const events = [];
    for await (const page of eventPages(store, id)) events.push(...page);
    sessions.push({ id, events, handoff: await store.handoff(id), receipts: await store.receipts({ to: id }) });
  }
  await store.close();
  return sessions;
}

/** All that the server has of a member, unpacked and in lower case, as the index has it. */
export async function serverText(url: string): Promise<string> {
  const rows = await query(
    url,
    'select t::text from carryon.terms t union all select s::text from carryon.sessions s union all select body from carryon.tombstones',
  );
  return JSON.stringify([rows, await onServer(url)]).toLowerCase();
}
