import { Command, Option } from '@commander-js/extra-typings';
import { usageError } from '../arguments.ts';
import { carryon } from '../carryon.ts';
import { handOver } from '../hand-over.ts';
import { BUILT_IN } from '../harnesses.ts';
import { remark } from '../output.ts';
import { offeringHarnesses } from './install/shared.ts';
import { runBehindProxy } from './run.ts';

export const resume = new Command('resume')
  .description('Reopen a session in its own agent and folder, or go on with its work in another agent')
  .argument('[id]', 'the session (default: your latest in this folder)')
  .argument('[harness-args...]', 'arguments for the agent, after --')
  .addOption(
    offeringHarnesses(new Option('--in <harness>', 'start a new session in this agent, and give it the whole baton')),
  )
  .action(async (first, rest, options) => {
    // With no id, the first of the harness's options stands in its place.
    const [session, given] = first?.startsWith('-') ? [undefined, [first, ...rest]] : [first, rest];
    if (!options.in && BUILT_IN.some(({ name }) => name === session))
      throw usageError(
        `"${session}" is an agent, not a session.`,
        `To go on in it, run \`carryon resume --in ${session}\`.`,
      );
    const { sessionId, harness, how, cwd, launch, needsProxy } = await carryon.handoffs.resume({
      session,
      harness: options.in,
    });
    // A harness may refuse a flag that is given twice.
    const more = given.filter((arg) => !arg.startsWith('--no-') || !launch.args.includes(arg));
    const doing = how === 'reopened' ? 'Reopening' : 'Starting a new session with the baton of';
    remark(`${doing} ${sessionId} in ${harness.title}, in ${cwd}.`);
    if (needsProxy) return runBehindProxy(harness.name, [...launch.args, ...more], cwd);
    // The harness may run for days, and nothing more is needed of the store.
    await carryon.close();
    await handOver(launch, more, cwd);
  });
