import type { Effect, HostEventOf } from '@carryon/core';
import { findReplayable } from '../../handoffs/find.ts';
import { writeHandoff } from '../../handoffs/handoffs.ts';
import type { Services } from '../../services/services.ts';
import { carriedOver } from './notice.ts';
import { forgetBaton } from './offers.ts';

const NO_WORK: Effect = { type: 'notify', text: 'There is no earlier work here to replay.' };

export async function handoff(services: Services, { session }: HostEventOf<'command'>): Promise<Effect[]> {
  await writeHandoff(services, session.id, 'request');
  return [];
}

export async function replay(services: Services, { session, args }: HostEventOf<'command'>): Promise<Effect[]> {
  const place = await services.places.of(session.cwd);
  const { found, problems } = await findReplayable(services, place, args || undefined, session.id);
  const warnings = problems.map((text): Effect => ({ type: 'notify', text }));
  if (!found) return [NO_WORK, ...warnings];
  const { sessionId: from, isShared } = found;
  const news = await carriedOver(services, { from, to: session, occasion: 'request', isShared });
  const text = await found.baton(session.id);
  return text ? [{ type: 'inject', text }, ...news, ...warnings] : [NO_WORK, ...warnings];
}

export async function forget(services: Services, { session }: HostEventOf<'command'>): Promise<Effect[]> {
  await forgetBaton(services, session.cwd);
  const text =
    'Nothing will be carried over at the next start or /clear here, unless you give the agent more work first. Nothing was deleted.';
  return [{ type: 'reply', text }];
}
