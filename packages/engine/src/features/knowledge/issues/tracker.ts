import { execFile } from 'node:child_process';
import { CarryonError, oneLine } from '@carryon/core';
import type { Library } from '@carryon/memory/knowledge';
import * as z from 'zod';
import type { Services } from '../../../services/services.ts';
import { readGit } from '../../../system/git.ts';
import { programToStart } from '../../../system/programs.ts';

export interface Issue {
  number: number;
  /** Masked. */
  title: string;
  url: string;
  /** As it is, so that it can be written back. Mask it before showing it. */
  body: string;
}

/** A repository's issues. `issue` is a number or a URL. */
export interface Tracker {
  /** The open ones that are assigned to the user. */
  assigned(): Promise<Issue[]>;
  view(issue: string): Promise<Issue>;
  comment(issue: string, text: string): Promise<void>;
  setBody(issue: string, text: string): Promise<void>;
}

type Invocation = [args: string[], input?: string];

interface Program {
  /** Its usual one. */
  host: string;
  schema: z.ZodType<Issue>;
  list: string[];
  view(issue: string): string[];
  comment(issue: string, text: string): Invocation;
  setBody(issue: string, text: string): Invocation;
}

const body = z
  .string()
  .nullish()
  .transform((text) => text ?? '');

const PROGRAMS: Record<'gh' | 'glab', Program> = {
  gh: {
    host: 'github.com',
    schema: z.object({ number: z.int(), title: z.string(), url: z.string(), body }),
    list: ['list', '--assignee', '@me', '--limit', '1000', '--json', 'number,title,url'],
    view: (issue) => ['view', issue, '--json', 'number,title,url,body'],
    comment: (issue, text) => [['comment', issue, '--body-file', '-'], text],
    setBody: (issue, text) => [['edit', issue, '--body-file', '-'], text],
  },
  glab: {
    host: 'gitlab.com',
    schema: z
      .object({ iid: z.int(), title: z.string(), web_url: z.string(), description: body })
      .transform(({ iid, title, web_url, description }) => ({ number: iid, title, url: web_url, body: description })),
    list: ['list', '--assignee=@me', '--per-page', '100', '--output', 'json'],
    view: (issue) => ['view', issue, '--output', 'json'],
    comment: (issue, text) => [['note', issue, `--message=${text}`]],
    setBody: (issue, text) => [['update', issue, `--description=${text}`]],
  },
};

const UNATTENDED = { GH_PROMPT_DISABLED: '1', GH_NO_UPDATE_NOTIFIER: '1', GLAB_CHECK_UPDATE: 'false', NO_COLOR: '1' };

/** A number or an issue's URL, and so never an option: a team plan's comes from someone else. */
export function issueReference(typed: string): string {
  const [, number, url] = /^#?(\d+)$|^(https?:\/\/[^\s@]+\/(?:issues|work_items)\/\d+)(?:[/?#]\S*)?$/.exec(typed) ?? [];
  const reference = number ?? url;
  if (reference) return reference;
  throw new CarryonError('usage', `"${oneLine(typed, 100)}" does not name an issue.`, 'Give its number or its URL.');
}

/** The tracker that the user has chosen, reached through its own program and that program's sign-in. */
export function trackerOf({ config }: Services, { options }: Library, timeout = 60_000): Tracker {
  const name = config.knowledge.issues;
  if (name === 'off')
    throw new CarryonError(
      'issues-off',
      'No tracker is set.',
      'Run `carryon config set knowledge.issues gh`, or glab.',
    );
  const program = PROGRAMS[name];
  const failed = (cause: string, remedy = `Check \`${name} auth status\`.`) =>
    new CarryonError(
      'tracker-failed',
      `\`${name}\` ${oneLine(options.mask(cause, true), 300).replace(/\.$/, '')}.`,
      remedy,
    );

  const run = (args: string[], input?: string) =>
    new Promise<string>((resolve, reject) => {
      const settings = { cwd: options.worktree, env: { ...process.env, ...UNATTENDED }, timeout, maxBuffer: 1 << 26 };
      const { stdin } = execFile(programToStart(name), ['issue', ...args], settings, (error, stdout, stderr) => {
        if (!error) resolve(stdout);
        else if (error.code === 'ENOENT')
          reject(failed('is not on the PATH', 'Install it, or unset knowledge.issues.'));
        else reject(failed(error.killed ? 'did not answer in time' : `failed: ${stderr || `status ${error.code}`}`));
      });
      // If it stops reading, its exit status says why.
      stdin?.on('error', () => {}).end(input);
    });
  const read = async <T>(schema: z.ZodType<T>, args: string[]) => {
    const output = await run(args);
    try {
      return schema.parse(JSON.parse(output));
    } catch {
      throw failed('did not print the JSON of an issue', 'Upgrade it.');
    }
  };
  const masked = (issue: Issue) => ({ ...issue, title: options.mask(issue.title, true) });
  /** These programs give a token in the environment to whatever host a URL names. */
  const checked = async (issue: string) => {
    // Older versions of glab know only the second form.
    const reference = issueReference(issue).replace('/-/work_items/', '/-/issues/');
    const host = URL.canParse(reference) ? new URL(reference).hostname : undefined;
    if (!host || host === program.host) return reference;
    const remotes = (await readGit(options.worktree, 'remote', '-v')) ?? '';
    if (remotes.match(/(?<=[\t@]|\/\/)[\w.-]+(?=[:/])/g)?.includes(host)) return reference;
    throw new CarryonError('usage', `No remote of this repository is on ${host}.`, 'Link the issue by its number.');
  };

  return {
    assigned: async () => (await read(z.array(program.schema), program.list)).map(masked),
    view: async (issue) => masked(await read(program.schema, program.view(await checked(issue)))),
    comment: async (issue, text) => void (await run(...program.comment(await checked(issue), text))),
    setBody: async (issue, text) => void (await run(...program.setBody(await checked(issue), text))),
  };
}
