import { CarryonError, type ContextReport, type Session } from '@carryon/core';
import {
  findSession,
  gaugeLook,
  Meter,
  type Services,
  sessionHealth,
  workingSetTotals,
} from '@carryon/engine/internal';
import { renderGauge } from '@carryon/gauge';
import { Command } from '@commander-js/extra-typings';
import { currentSession } from '../harnesses.ts';
import { count, report } from '../output.ts';
import { withServices } from '../services.ts';

export const health = new Command('health')
  .description("Show a session's health, with each cause and what to do, and its working set")
  .argument('[id]', 'the session (default: the one that this is run from, or the latest in this worktree)')
  .option('--json', 'print JSON')
  .action((given, { json }) =>
    withServices(async (services) => {
      const id = given ?? (await currentSession());
      const facts = await gatherHealth(
        services,
        id === undefined ? await latestHere(services) : await findSession(services, id),
      );
      report(json, facts, () => describeHealth(services, facts));
    }),
  );

async function latestHere({ archive, places }: Services): Promise<Session> {
  const [latest] = await archive.store.sessions({ worktree: (await places.of(process.cwd())).worktree, limit: 1 });
  if (latest) return latest;
  throw new CarryonError(
    'no-session',
    'No session has run in this worktree.',
    'Name one from `carryon sessions --all`.',
  );
}

export async function gatherHealth(services: Services, session: Session, context?: ContextReport) {
  const workingSet = await workingSetTotals(services, session);
  const facts = { sessionId: session.id, ...(await sessionHealth(services, session.id)), workingSet };
  return {
    ...(await services.archive.masked(facts, session)),
    context: new Meter(services.shields.home).read(session.id, context),
  };
}

export function describeHealth({ config }: Services, facts: Awaited<ReturnType<typeof gatherHealth>>): string {
  const { score, state, causes, context, workingSet } = facts;
  const look = gaugeLook(config.gauge, { NO_COLOR: '1' });
  const rate = context?.tokensPerTurn ? `, ${count(context.tokensPerTurn, 'token')} a turn` : '';
  const languages = Object.entries(workingSet.languages).map(([language, files]) => `${language} ${files}`);
  return [
    `Health ${score} of 100: ${state}`,
    ...causes.flatMap(({ cost, text, remedy }) => [`  -${cost}  ${text}`, `       ${remedy}`]),
    ...(context
      ? [
          `Context: ${renderGauge({ ...context, health: undefined }, look)} (${context.tokens.toLocaleString('en')} of ${count(context.threshold, 'token')}${rate})`,
        ]
      : []),
    `Working set: ${count(workingSet.files, 'file')}, ${workingSet.edited} edited, ${workingSet.changed} changed since, ${count(workingSet.symbols, 'symbol')}`,
    ...(languages.length > 0 ? [`  ${languages.join(', ')}`] : []),
  ].join('\n');
}
