import { answerHook, answerOversizeHook, type Connect } from '@carryon/adapter-kit';
import { CarryonError, describeError } from '@carryon/core';
import { carryonForSessions } from '../carryon.ts';
import { readWhole } from '../input.ts';
import { harnessWithHooks } from './harness.ts';
import { endEnginesOf, removeRecord, startEngine } from './lifetime.ts';
import { notesOf } from './notes.ts';
import type { EngineRecord } from './record.ts';

/** Enough to name the event and the tool. */
const START_BYTES = 16_000;

/**
 * Answers a hook in its own process, and then starts an engine for the session's next one, unless the session is over.
 * `path` is where that engine's record belongs, and `failed` the record of one that did not answer.
 */
export async function answerAlone(
  name: string,
  input: AsyncIterable<Buffer>,
  { path, failed }: { path: string; failed?: EngineRecord },
): Promise<void> {
  const harness = await harnessWithHooks(name).catch(report);
  if (!harness) return;
  if (failed) removeRecord(path, failed);

  let start = '';
  async function* noted() {
    for await (const piece of input) {
      start ||= piece.toString('utf8', 0, START_BYTES);
      yield piece;
    }
  }
  const { connect, isDisabled, logCrash } = carryonForSessions({ endsWithEvent: true });
  let heard: { session: string; harnessPid?: number; isEnd: boolean } | undefined;
  const listen: Connect = (hello) => {
    const engine = connect(hello);
    return {
      dispatch(event) {
        if ('session' in event)
          heard = { session: event.session.id, harnessPid: hello.pid, isEnd: event.type === 'end' };
        return engine.dispatch(event);
      },
    };
  };

  try {
    process.stdout.write(
      await answerHook(harness, String(await readWhole(noted())), process.env, listen, notesOf(name)),
    );
  } catch (error) {
    if (CarryonError.is(error) && error.code === 'input-too-large')
      process.stdout.write(await answerOversizeHook(harness, start, error.message));
    // A harness may not show what a hook says.
    else if (CarryonError.is(error)) logCrash(error);
    return report(error);
  }

  if (!heard || isDisabled) return;
  if (heard.isEnd) endEnginesOf(heard.session, process.env);
  else startEngine({ path, session: heard.session, harnessPid: heard.harnessPid });
}

function report(error: unknown): undefined {
  if (!CarryonError.is(error)) throw error;
  process.stderr.write(`carryon: ${describeError(error)}\n`);
  process.exitCode = error.code === 'usage' ? 2 : 1;
}
