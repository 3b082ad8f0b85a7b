import { renderBaton, type Session, type StoredEvent } from '@carryon/core';
import {
  colleagueReplayable,
  draftHandoff,
  findSession,
  isForeign,
  isKnowledgeId,
  locate,
  type Services,
  withoutCiphertext,
} from '@carryon/engine/internal';
import { eventPages, lookUp, surroundings } from '@carryon/memory';
import { eventBody, eventLabel } from '@carryon/memory/internal';
import { Command } from '@commander-js/extra-typings';
import { parseCount } from '../arguments.ts';
import { reportHistory } from '../history-output.ts';
import { localTime, report } from '../output.ts';
import { withHistory } from '../services.ts';

export const show = new Command('show')
  .description("Print an event, a note or a plan whole, or a session's record with nothing cut")
  .argument('<id>', "as a search gives it; the start of an event's or a session's is enough")
  .option('--around <n>', 'for an event: also this many on either side', parseCount)
  .option('--events', 'for a session: every event, in order')
  .option('--prompts', 'for a session: everything that was typed, in order')
  .option('--json', 'print JSON')
  .action((id, { around = 0, events, prompts, json }) =>
    withHistory(true, async (services) => {
      const { archive } = services;
      if (isKnowledgeId(id)) {
        const { showKnowledge } = await import('@carryon/engine/internal/knowledge');
        const { text, ...shown } = await showKnowledge(services, await services.places.of(process.cwd()), id, true);
        return reportHistory(services, json, shown, { text, ids: [id] });
      }
      const found = await lookUp(archive.store, id);
      if ('kind' in found) {
        const shown = await surroundings(archive, found, await findSession(services, found.sessionId), around);
        await reportHistory(
          services,
          json,
          shown,
          listing([...shown.before, shown.event, ...shown.after], shown.event),
        );
      } else if (events || prompts) {
        const all = await eventsOf(services, found, events ? undefined : 'prompt');
        await reportHistory(
          services,
          json,
          { session: await archive.masked(found, found), events: all },
          { ...listing(all), ids: [found.id] },
        );
      } else if (isForeign(found)) {
        const { markdown, data } = await (
          await colleagueReplayable(services, found, await locate(process.cwd()))
        ).show();
        report(json, { session: await archive.masked(found, found), handoff: data }, () => markdown);
      } else {
        const handoff = await archive.masked(withoutCiphertext(await draftHandoff(services, found)), found);
        const whole = () => renderBaton(handoff, { budget: Number.POSITIVE_INFINITY });
        report(
          json,
          { session: await archive.masked(found, found), handoff },
          () => whole() || 'Nothing was asked in this session. --events shows what it holds.',
        );
      }
    }),
  );

async function eventsOf({ archive }: Services, session: Session, kind?: StoredEvent['kind']): Promise<StoredEvent[]> {
  const all: StoredEvent[] = [];
  for await (const page of eventPages(archive.store, session.id))
    all.push(
      ...(await archive.masked(
        page.filter((event) => event.kind === (kind ?? event.kind)),
        session,
      )),
    );
  return all;
}

/** The event that was asked for is the one that names its session. */
function listing(events: StoredEvent[], asked?: StoredEvent) {
  const texts = events.map((event) => {
    const session = event === asked ? `  session ${event.sessionId}` : '';
    return `── ${event.id}  ${localTime(event.at)}  ${eventLabel(event)}${session}\n${eventBody(event)}`;
  });
  return { text: texts.join('\n\n'), ids: events.map(({ id }) => id) };
}
