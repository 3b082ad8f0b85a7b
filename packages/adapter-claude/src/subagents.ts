import { field } from '@carryon/adapter-kit';
import type { HostEvent } from '@carryon/core/client';
import type { Env } from './host/events.ts';
import { actionOf } from './tools.ts';

type Starts = Extract<HostEvent, { type: 'tool-call' }>['starts'];

const BUILT_IN_READERS = ['Explore', 'Plan', 'claude-code-guide'];
const ONLY_READS = /^(?:Read|Grep|Glob|LS|LSP|NotebookRead|WebFetch|WebSearch|TodoWrite|ToolSearch)$/;

/** The subagent that a call starts, if it does. `read` gives a file's text, or rejects. */
export async function startsOf(
  tool: string,
  input: unknown,
  env: Env,
  read: (path: string) => Promise<string>,
): Promise<Starts> {
  const action = actionOf(tool, input);
  if (action?.type !== 'agent') return undefined;
  const { name } = action;
  const folders = /^[\w-]+$/.test(name)
    ? [`${env.CLAUDE_PROJECT_DIR}/.claude`, env.CLAUDE_CONFIG_DIR ?? `${env.USERPROFILE ?? env.HOME}/.claude`]
    : [];
  const definitions = await Promise.all(folders.map((folder) => read(`${folder}/agents/${name}.md`).catch(() => '')));
  const definition = definitions.find(Boolean)?.split(/^---/m)[1];
  const tools = definition?.match(/^tools:(.*(?:\r?\n[ \t]*- .*)*)/m)?.[1]?.match(/\w+/g);
  const readOnly = definition
    ? (tools?.every((each) => ONLY_READS.test(each)) ?? false)
    : BUILT_IN_READERS.includes(name);
  const isolated = field(input, 'isolation') !== undefined || /^isolation: *\S/m.test(definition ?? '');
  return { agents: [{ name, readOnly, isolated }], howToIsolate: 'Start it with isolation: "worktree".' };
}

/** The subagent that a call's result has left running. */
export function backgroundOf(result: unknown): string[] | undefined {
  const id = field(result, 'agentId');
  return id && field(result, 'status') === 'async_launched' ? [id] : undefined;
}
