/** How the client tells of commands and subagents that run in the background. */

import { field } from '@carryon/adapter-kit';
import type { JobChange } from '@carryon/core';
import { inTag } from './content.ts';

const LAUNCH =
  /^(?:Command (?:running in background|was manually backgrounded by user) with ID: |Command (?:did not complete|was moved)[^\n]*background \(ID: |Async agent launched[^\n]*\nagentId: |Monitor started \(task )([\w-]+)/;

const STATUSES = new Map<string | undefined, JobChange['status']>([
  ['completed', 'ok'],
  ['failed', 'error'],
  ['killed', 'stopped'],
  ['stopped', 'stopped'],
]);

const POLLS = ['TaskOutput', 'BashOutput', 'AgentOutputTool'];
const STOPS = ['TaskStop', 'KillShell', 'KillBash'];
export const JOB_TOOLS = [...POLLS, ...STOPS];

/** The job that a call has left running. `details` is the client's structured copy of the result. */
export function startedJob(output: string, details: unknown): JobChange | undefined {
  const key = field(details, 'backgroundTaskId') ?? LAUNCH.exec(output)?.[1];
  return key ? { key, status: 'running' } : undefined;
}

/** The job that a call stopped, or found to have ended. */
export function endedJob(tool: string, input: unknown, output: string): JobChange | undefined {
  const key = field(input, 'task_id') ?? field(input, 'bash_id') ?? field(input, 'shell_id') ?? field(input, 'agentId');
  if (!key || !JOB_TOOLS.includes(tool)) return undefined;
  return STOPS.includes(tool) ? { key, status: 'stopped' } : ending(key, output);
}

/** The jobs whose end a notification announces. */
export function notifiedJobs(text: string): JobChange[] {
  return text
    .split(/(?=<(?:task|bash)-notification>)/)
    .filter((part) => /^<(?:task|bash)-notification>/.test(part))
    .flatMap((part) => {
      const key = inTag(part, 'task-id') ?? inTag(part, 'shell-id');
      return (key && ending(key, part)) || [];
    });
}

function ending(key: string, text: string): JobChange | undefined {
  const status = STATUSES.get(/<status>(\w+)</.exec(text)?.[1]);
  if (!status) return undefined;
  const hasFailed = status === 'ok' && /<exit_code>[1-9]|<summary>.*\(exit code [1-9]\d*\)</.test(text);
  const given = ['result', 'output', 'stdout', 'stderr'].flatMap((name) => inTag(text, name)?.trim() || []).join('\n');
  return { key, status: hasFailed ? 'error' : status, output: given || inTag(text, 'summary') };
}
