import { textField } from '@carryon/adapter-kit';
import { type SessionDatabase, stableId } from '@carryon/adapter-kit/node';
import type { Event } from '@carryon/core';
import type * as z from 'zod';
import { draftsOf, isKnown, type Step } from './drafts.ts';
import { MessageRow, PartRow, type Rows, SessionRow } from './rows.ts';

/** All of a session's events as it stands, with each subagent's after the call that started it. */
export function readSession(rows: Rows, id: string): ReturnType<SessionDatabase['read']> {
  const skipped = { damaged: 0, unknown: 0 };
  const visited = new Set<string>();
  const main = SessionRow.safeParse(rows.session(id)).data;
  // `opencode run` lets its sessions ask no questions.
  const headless = main?.permission?.some(({ permission, action }) => permission === 'question' && action === 'deny');
  let cwd = main?.directory;

  function valid<Row>(schema: z.ZodType<Row>, all: unknown[]): Row[] {
    const kept = all.flatMap((row) => schema.safeParse(row).data ?? []);
    skipped.damaged += all.length - kept.length;
    return kept;
  }

  function* eventsIn(sessionId: string, agent: string | undefined): Generator<Event> {
    visited.add(sessionId);
    const all = valid(MessageRow, rows.messages(sessionId));
    const undone = agent ? -1 : all.findIndex((message) => message.id === main?.revert?.messageID);
    const messages = undone < 0 ? all : all.slice(0, undone);
    const lastResponse = messages.findLastIndex(({ role }) => role === 'assistant');
    cwd ??= messages[lastResponse]?.path?.cwd;
    let before: Step['before'];
    for (const [index, message] of messages.entries()) {
      const parts = valid(PartRow, rows.parts(sessionId, message.id));
      skipped.unknown += parts.filter((part) => !isKnown(part)).length;
      const isOver = message.time.completed !== undefined || index < lastResponse;
      const step = {
        message,
        parts,
        before,
        isOver,
        cwd: cwd ?? '',
        isHeadless: headless,
        isSubagent: agent !== undefined,
      };
      for (const { key, at, part, ...draft } of draftsOf(step)) {
        const call = draft.kind === 'result' && { call: stableId('opencode', draft.call) };
        yield {
          ...draft,
          ...call,
          id: stableId('opencode', key),
          at: new Date(at).toISOString(),
          ...(agent && { agent }),
        };
        const child = draft.kind === 'call' && draft.tool === 'task' && textField(part?.state?.metadata, 'sessionId');
        // It becomes part of a file's name.
        if (child && /^\w+$/.test(child) && !visited.has(child)) yield* eventsIn(child, child);
      }
      before = { message, parts };
    }
  }

  const events = [...eventsIn(id, undefined)];
  return { session: { id, cwd, headless }, events, skipped };
}
