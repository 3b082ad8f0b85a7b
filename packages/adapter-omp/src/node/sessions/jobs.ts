/** How omp tells of commands and subagents that run in the background. */

import { lax } from '@carryon/adapter-kit/node';
import type { JobChange } from '@carryon/core';
import * as z from 'zod';

const STATUSES = { completed: 'ok', failed: 'error', cancelled: 'stopped' } as const;

const Started = z.object({ async: z.object({ state: z.literal('running'), jobId: z.string() }) });
const Polled = z.object({
  jobs: z.array(
    z.object({
      id: z.string(),
      status: z.enum(['running', 'completed', 'failed', 'cancelled']),
      resultText: lax(z.string()),
      errorText: lax(z.string()),
    }),
  ),
});
const Delivered = z.object({ jobs: z.array(z.object({ jobId: z.string() })) });

/** The job that a call has left running, or those that it found to have ended. */
export function jobsIn(details: unknown): JobChange[] {
  const started = Started.safeParse(details).data;
  if (started) return [{ key: started.async.jobId, status: 'running' }];
  return (Polled.safeParse(details).data?.jobs ?? []).flatMap(({ id, status, resultText, errorText }) =>
    status === 'running' ? [] : { key: id, status: STATUSES[status], output: errorText ?? resultText },
  );
}

/** The jobs whose results a message brings. Only a result's last line says that a command failed. */
export function deliveredJobs(details: unknown, message: string): JobChange[] {
  const results = message.replace(/^<system-notice>\n.*\n|<\/system-notice>\s*$/g, '').split(/^── Job /m);
  return (Delivered.safeParse(details).data?.jobs ?? []).map(({ jobId: key }) => {
    const own = results.slice(1).find((result) => result.startsWith(`${key} `));
    const output = (own?.replace(/^.*\n/, '') ?? results[0] ?? '').trim();
    return { key, status: /^Command (?:exited with code [1-9]|timed out)/m.test(output) ? 'error' : 'ok', output };
  });
}
