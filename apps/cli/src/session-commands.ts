import { type Effect, type HostEventOf, printable } from '@carryon/core';
import { forgetBaton, gaugeLook, Meter, type Services, writeHandoff } from '@carryon/engine/internal';
import { renderGauge } from '@carryon/gauge';

const HELP = `/carryon:status      the context level, what is saved, and what was delivered
/carryon:health      this session's health, with each cause and what to do
/carryon:handoff     have the agent write its notes for the next session
/carryon:relay       hand off, clear the context and go on
/carryon:autonomous  relay with no keystroke whenever the context runs low
/carryon:autopilot   work through a spec unattended; also status, stop and resume
/carryon:quiet       stop the context notices for now
/carryon:replay      bring in an earlier session's work
/carryon:history     look something up in past sessions
/carryon:record      keep something for later sessions
/carryon:review      check the knowledge base, or one topic of it
/carryon:plan        make, take up, pause or complete a plan that spans sessions
/carryon:autonote    with "off", leave this session out of autonote
/carryon:forget      make the next start or /clear fresh
In a terminal, \`carryon --help\` lists the rest.`;

type Answer = (services: Services, event: HostEventOf<'command'>) => Promise<string>;

// The CLI's own reports are loaded only when asked for, as they bring its argument parser with them.
const ANSWERS: Record<string, Answer> = {
  help: async () => HELP,

  async status(services, { session, context }) {
    const { describeStatus, gatherStatus } = await import('./commands/status.ts');
    const reading = new Meter(services.shields.home).read(session.id, context);
    const gauge = reading ? `${renderGauge(reading, gaugeLook(services.config.gauge, { NO_COLOR: '1' }))}\n` : '';
    return gauge + describeStatus(await gatherStatus(services, session.cwd));
  },

  async health(services, { session: { id }, context }) {
    const { describeHealth, gatherHealth } = await import('./commands/health.ts');
    await writeHandoff(services, id, 'checkpoint');
    const session = await services.archive.store.session(id);
    return session
      ? describeHealth(services, await gatherHealth(services, session, context))
      : 'Nothing has happened in this session yet.';
  },

  async forget(services, { session }) {
    await forgetBaton(services, session.cwd);
    return 'The next start or /clear here is fresh, unless you ask for more first. Nothing was deleted.';
  },
};

/** The `/carryon:` commands that only report, and so need no model. */
export async function answerCommand(services: Services, event: HostEventOf<'command'>): Promise<Effect[]> {
  const answer = Object.hasOwn(ANSWERS, event.name) ? ANSWERS[event.name] : undefined;
  return answer ? [{ type: 'reply', text: printable(await answer(services, event)) }] : [];
}
