import { describeError, type Effect } from '@carryon/core';
import * as z from 'zod';
import { quoteForAgent, rejectionLines } from '../archive/quoting.ts';
import { withServers } from '../archive/with-servers.ts';
import type { Caller } from '../features/feature.ts';
import type { Services } from '../services/services.ts';
import { allTools } from './tool-list.ts';

export type Answer = Extract<Effect, { type: 'answer' }>;

/** Runs a tool that uses the store. A mistake in the call comes back as an answer that says how to mend it. */
export async function runTool(services: Services, name: string, input: unknown, caller: Caller): Promise<Answer> {
  try {
    const place = await services.places.of(caller.cwd);
    if (await services.archive.excludes(place))
      return { type: 'answer', text: 'The user has turned memory off for this project.' };
    const tool = (await allTools()).find((each) => each.tool.name === name)?.tool;
    if (!tool || !('stored' in tool)) return { type: 'answer', text: `There is no tool named ${name}.`, isError: true };

    const history = withServers(services, caller.all ? undefined : place);
    const call = { ...caller, services: history, place, project: caller.all ? undefined : place.project };
    const result = await tool.stored(tool.input.parse(input ?? {}), call).catch((error: unknown) => {
      // An id that is unknown may be one that only the server has.
      throw history.faults[0] ?? error;
    });
    const gaps = tool.hasOwnWarnings ? [] : history.archive.gaps();
    if (typeof result === 'string') return { type: 'answer', text: [result, ...gaps].join('\n') };
    const doubts = tool.hasOwnWarnings ? [] : await rejectionLines(history, result);
    const lines = [...doubts, ...result, ...gaps.map((text) => ({ text }))];
    return { type: 'answer', text: await quoteForAgent(services, lines, caller.sessionId, 'tool') };
  } catch (error) {
    const text = error instanceof z.ZodError ? z.prettifyError(error) : describeError(error);
    return { type: 'answer', text, isError: true };
  }
}
