import { field, member } from '@carryon/adapter-kit';
import type { Action, WireCall } from '@carryon/core';
import { callsIn } from '../rollout/script.ts';
import { commandLine } from '../rollout/uses.ts';
import { otherAction } from '../tools.ts';

/** These bring more of the output of something that an earlier call started. */
const POLLS = /^(?:write_stdin|wait)$/;

type Call = Pick<WireCall, 'tool' | 'input'>;

const innerCalls = (call: Call): Call[] =>
  call.tool === 'exec' && typeof call.input === 'string' ? callsIn(call.input) : [call];

/** Where a script works its commands out as it runs, it stands in for them: it still names their files. */
function commandsOf(call: Call): string[] {
  return innerCalls(call).flatMap(({ tool, input }) => {
    if (tool.startsWith('mcp__')) return [];
    const command = commandLine(member(input, 'cmd') ?? member(input, 'command')) ?? field(input, 'chars');
    return command ?? (tool === 'exec_command' && typeof call.input === 'string' ? call.input : []);
  });
}

const polls = (call: Call) => innerCalls(call).some(({ tool }) => POLLS.test(tool));

/**
 * What a script prints cannot be shared out among its calls, so it counts as one command made of them all. The `echo`
 * stands for the lines that Codex and the script add, which would otherwise be taken for a secret file's.
 */
export function actionOf(call: WireCall, calls: readonly WireCall[]): Action | undefined {
  const earlier = calls.slice(
    0,
    calls.findIndex(({ id }) => id === call.id),
  );
  const started = polls(call) && earlier.findLast((each) => !polls(each) && commandsOf(each).length > 0);
  const commands = [...(started ? commandsOf(started) : []), ...commandsOf(call)];
  if (commands.length === 0) return otherAction(call.tool, call.input);
  return { type: 'command', command: ['echo', ...commands].join('\n') };
}
