import type { Effect, Harness, HostSession } from '@carryon/core';
import { isInstalled } from '../../services/harnesses.ts';
import { Marks } from '../../system/marks.ts';
import type { StoredContext } from '../feature.ts';

/** How providers and their clients say that an allowance is used up. A full context is no such limit. */
const USED_UP =
  /(?:usage|session|hour|daily|weekly|monthly|spend\w*)[ _-](?:limit|cap)|(?:hit|reached) your [\w ]{0,20}limit|quota|credit balance|out of (?:extra usage|credits)/i;
/** Some say only this. Mostly it passes in seconds, so it counts only once the harness has given up. */
const THROTTLED = /rate[ _-]limit|\b429\b/i;

/** If `error` is a usage limit, tells the user how to go on in another harness, once in each session. */
export async function adviceOnLimit(
  context: StoredContext,
  { id }: HostSession,
  error = '',
  { mayBeRetried = false } = {},
): Promise<Effect[]> {
  const isLimit = USED_UP.test(error) || (!mayBeRetried && THROTTLED.test(error));
  if (!isLimit || !new Marks(context.services.shields.home).setIfNew(`limit ${id}`, 'told')) return [];
  const other = await otherHarness(context);
  const command = `carryon resume ${id} --in ${other?.name ?? 'HARNESS'}`;
  return [
    { type: 'notify', text: `At a usage limit, carry this work on in ${other?.title ?? 'another agent'}: ${command}` },
  ];
}

async function otherHarness({ services, host, place }: StoredContext): Promise<Harness | undefined> {
  for (const harness of services.harnesses) {
    if (harness.name === host.harness || !harness.launch) continue;
    // Another harness's broken settings are for `doctor` to report.
    if (await isInstalled(harness, services.env, place.worktree).catch(() => false)) return harness;
  }
  return undefined;
}
