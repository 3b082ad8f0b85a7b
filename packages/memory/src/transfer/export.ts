import { oneLine, printable, type Session } from '@carryon/core';
import type { Archive } from '../archive.ts';
import { eventBody, eventLabel, handoffWords } from '../event-text.ts';
import { fenced } from '../knowledge/files/markdown.ts';
import { eventPages } from '../session-state.ts';
import { type ExportLine, FORMAT_VERSION } from './format.ts';

/** JSON.stringify leaves the C1 controls, which some terminals obey, and two separators at which some readers split lines. */
const line = (value: ExportLine) =>
  `${JSON.stringify(value).replace(/[\x7f-\x9f\u2028\u2029]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`)}\n`;

/** `sessions` as JSON Lines that `importArchive` takes in whole, masked again on the way out. */
export async function* exportJsonLines(archive: Archive, sessions: Session[]): AsyncGenerator<string> {
  const { store } = archive;
  yield line({ type: 'carryon-export', version: FORMAT_VERSION });
  for (const session of sessions) {
    const { id, harness, project, worktree, headless, author, cwd, branch } = session;
    const facts = await archive.masked({ cwd, branch }, session);
    yield line({ type: 'session', session: { id, harness, project, worktree, headless, author, ...facts } });
    for await (const page of eventPages(store, id)) {
      for (const { sessionId: _, position: __, ...event } of await archive.masked(page, session))
        yield line({ type: 'event', event });
    }
    const handoff = await store.handoff(id);
    if (handoff) yield line({ type: 'handoff', handoff: await archive.masked(handoff, session) });
    for (const receipt of (await store.receipts({ to: id })).reverse())
      yield line({ type: 'receipt', receipt: await archive.maskedRecord(receipt, session) });
  }
  yield line({ type: 'end' });
}

/** `sessions` for reading. All stored text is fenced, so that none of it is rendered as markup. */
export async function* exportMarkdown(archive: Archive, sessions: Session[]): AsyncGenerator<string> {
  for (const session of sessions) {
    const { id, title, harness, worktree, branch, startedAt } = await archive.masked(session, session);
    const facts = [title, `${harness}, from ${startedAt}`, branch ? `${worktree} on ${branch}` : worktree];
    yield `# Session ${heading(id)}\n\n${block(facts.filter(Boolean).join('\n'))}`;
    for await (const page of eventPages(archive.store, session.id)) {
      for (const event of await archive.masked(page, session))
        yield `## ${heading(`${eventLabel(event)}, ${event.at}, ${event.id}`)}\n\n${block(eventBody(event))}`;
    }
    const handoff = await archive.masked(await archive.store.handoff(session.id), session);
    if (handoff?.notes) yield `## notes in the handoff\n\n${block(handoffWords(handoff))}`;
  }
}

const heading = (text: string) => oneLine(text, 300).replace(/[\\`*_[\]<>&]/g, '\\$&');

const block = (stored: string) => `${fenced(printable(stored))}\n\n`;
