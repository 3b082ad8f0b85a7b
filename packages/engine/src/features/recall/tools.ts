import { CarryonError, renderBaton, type Session } from '@carryon/core';
import { digest, fixes, how, lookUp, surroundings, timeline } from '@carryon/memory';
import { eventBody, eventLabel, isOwnHit } from '@carryon/memory/internal';
import { type Line, recordRecall } from '../../archive/quoting.ts';
import { findSession } from '../../archive/sessions.ts';
import { colleagueReplayable, isForeign } from '../../handoffs/colleague.ts';
import { draftHandoff } from '../../handoffs/handoffs.ts';
import { sessionToReplay } from '../../handoffs/personal.ts';
import { isKnowledgeId } from '../../library/folders.ts';
import { loadLibrary } from '../../library/load.ts';
import type { StoredTool, ToolCall } from '../feature.ts';
import { type Filters, select } from './filters.ts';
import { findAnywhere, isEntryHit } from './find.ts';
import { entryLine, hitLine } from './hit-lines.ts';
import { searchRemarks } from './hit-notes.ts';
import { changeLine, digestLines, errorLine, eventLine, recipeLine } from './lines.ts';
import type { ToolInput, ToolName } from './tool-inputs.ts';
import { AT_LINE, why } from './why.ts';
import { whyLines } from './why-lines.ts';

type Answers = { [Name in ToolName]: StoredTool<ToolInput<Name>>['stored'] };

export const ANSWERS: Answers = {
  async search({ query, kind, tool, file, limit, offset, ...filters }, call) {
    const { services, place } = call;
    const found = await findAnywhere(services, place, query, {
      ...(await selectionOf(filters, call)),
      kinds: kind && [kind],
      tool,
      file,
      limit,
      offset,
      skip: isOwnHit,
      embedder: services.embedder,
      now: services.now(),
    });
    const { hits, warnings } = found;
    const notes =
      hits.length > 0 ? warnings : ['Nothing was found. Other words, or fewer filters, may do.', ...warnings];
    return [
      ...searchRemarks(found).map((text) => ({ text })),
      ...hits.map((hit) => (isEntryHit(hit) ? entryLine(hit) : hitLine(hit))),
      ...notes.map((text) => ({ text })),
    ];
  },

  async show({ id, around = 0, offset = 0 }, call) {
    const { archive, config } = call.services;
    // The rest of the budget is for the heading, for escapes and for the events around.
    const room = config.memory.resultBytes * (around > 0 ? 0.3 : 0.75);
    if (isKnowledgeId(id)) {
      const { text } = await (await loadLibrary()).showKnowledge(call.services, call.place, id, call.all);
      return [{ id, text: excerpt(text, offset, room) }];
    }
    const found = await lookUp(archive.store, id);
    if (!('kind' in found)) return handoffOf(found, call);
    const session = await visible(await findSession(call.services, found.sessionId), call);
    const { before, event, after } = await surroundings(archive, found, session, around);
    const body = excerpt(eventBody(event), offset, room);
    const text = `${event.id} (${eventLabel(event)}, ${event.at}, session ${session.id}):\n${body}`;
    const titled = (title: string, lines: Line[]) => (lines.length > 0 ? [{ text: title }, ...lines] : []);
    return [
      { id: event.id, text },
      ...titled('After it:', after.map(eventLine)),
      ...titled('Before it:', before.map(eventLine)),
    ];
  },

  async ask({ question, about }, { services, cwd, place, project }) {
    const [selection, style] = [{ project }, { withProject: !project }];
    if (question === 'why') {
      const { line, ...found } = await why(services, about ?? '', { cwd, place, selection });
      // The harness may not let the agent read that file.
      return whyLines({ ...found, line: line && { number: line.number } });
    }
    const lines =
      question === 'how'
        ? (await how(services.archive, about ?? '', selection)).map((each) => recipeLine(each, style))
        : (await fixes(services.archive, { project, error: about || undefined })).map((each) => errorLine(each, style));
    return lines.length > 0 ? lines : 'Nothing of that kind is on record. `search` looks more widely.';
  },

  async timeline(options, call) {
    const { services, project } = call;
    if (AT_LINE.test(options.file ?? '')) return ANSWERS.ask({ question: 'why', about: options.file }, call);
    const changes = await timeline(services.archive, { ...options, project });
    return changes.length > 0 ? changes.map(changeLine) : 'No such change is on record.';
  },

  async handoff({ session: id }, call) {
    const { services, place, sessionId } = call;
    const session =
      id === undefined ? await sessionToReplay(services, place, sessionId) : await findSession(services, id);
    return session ? handoffOf(session, call) : 'No earlier session has worked here.';
  },

  async digest(filters, call) {
    const selection = { ...(await selectionOf(filters, call)), project: call.place.project };
    const lines = digestLines(await digest(call.services.archive, call.place, undefined, selection));
    return lines.length > 0 ? lines : 'No such session of this project is on record.';
  },
};

/** Whatever the filters, an agent sees no further than its caller allows. */
async function selectionOf(
  filters: Pick<Filters, 'session' | 'since' | 'until'>,
  { services, cwd, project }: ToolCall,
) {
  return { ...(await select(services, cwd, filters)).selection, project };
}

function excerpt(text: string, offset: number, bytes: number): string {
  const end = offset + new TextEncoder().encodeInto(text.slice(offset), new Uint8Array(bytes)).read;
  const more = end < text.length ? `\n(Cut at character ${end} of ${text.length}. To go on, pass offset ${end}.)` : '';
  return text.slice(offset, end) + more;
}

async function visible(session: Session, { services, project = session.project }: ToolCall): Promise<Session> {
  if (session.project === project && !(await services.archive.excludes(session))) return session;
  throw new CarryonError('id-unknown', 'That id belongs to another project.', 'Use an id from a search in this one.');
}

/** Reading a handoff does not take it: it is still there for the session that it was meant for. */
async function handoffOf(session: Session, call: ToolCall): Promise<string> {
  const { services, sessionId: to } = call;
  await visible(session, call);
  const text = isForeign(session)
    ? await (await colleagueReplayable(services, session, call.place)).baton()
    : renderBaton(await services.archive.masked(await draftHandoff(services, session), session), {
        budget: services.config.memory.resultBytes,
        howToFetch: services.howToFetch,
      });
  if (text) await recordRecall(services, { to, occasion: 'tool', ids: [session.id] }, text);
  return text || 'Nothing was asked in that session.';
}
