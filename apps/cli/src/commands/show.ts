import { CarryonError, renderBaton, type Session, type StoredEvent } from '@carryon/core';
import { draftHandoff, findSession, type Services, withoutCiphertext } from '@carryon/engine';
import { eventPages } from '@carryon/memory';
import { Command } from '@commander-js/extra-typings';
import { usageError } from '../arguments.ts';
import { eventBody, eventLabel } from '../event-text.ts';
import { localTime, print, report } from '../output.ts';
import { withServices } from '../services.ts';

export const show = new Command('show')
  .description("Print an event whole, or a session's record with nothing cut")
  .argument('<id>', 'of an event or a session; its start is enough')
  .option('--events', 'for a session: every event, in order')
  .option('--prompts', 'for a session: everything that was typed, in order')
  .option('--json', 'print JSON')
  .action((id, { events, prompts, json }) =>
    withServices(async (services) => {
      const { archive } = services;
      const found = await lookUp(services, id);
      if ('kind' in found) {
        const event = await archive.masked(found, await findSession(services, found.sessionId));
        report(json, { event }, () => eventText(event, `  session ${event.sessionId}`));
      } else if (events || prompts) {
        const all: StoredEvent[] = [];
        for await (const page of eventPages(archive.store, found.id)) {
          const wanted = await archive.masked(
            page.filter(({ kind }) => events || kind === 'prompt'),
            found,
          );
          if (json) all.push(...wanted);
          else for (const event of wanted) print(`${eventText(event)}\n`);
        }
        if (json) report(json, { session: await archive.masked(found, found), events: all }, () => '');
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

function eventText(event: StoredEvent, more = ''): string {
  return `── ${event.id}  ${localTime(event.at)}  ${eventLabel(event)}${more}\n${eventBody(event)}`;
}

async function lookUp({ archive: { store } }: Services, id: string): Promise<StoredEvent | Session> {
  if (!id) throw usageError('The id is empty.', 'Give the id of an event or a session.');
  const found = [...(await store.findEvents(id, 2)), ...(await store.sessions({ idPrefix: id }))];
  const match = found.length === 1 ? found[0] : found.find((each) => each.id === id);
  if (match) return match;
  if (found.length > 1) throw new CarryonError('id-ambiguous', `Several ids start with "${id}".`, 'Give more of it.');
  throw new CarryonError(
    'id-unknown',
    `No event or session has the id "${id}".`,
    'Run `carryon sessions --all` for the ids of sessions.',
  );
}
