import type { Effect, HostEventOf } from '@carryon/core';
import { findReplayable } from '../../handoffs/find.ts';
import { writeHandoff } from '../../handoffs/handoffs.ts';
import type { Services } from '../../services/services.ts';
import { forgetBaton } from './offers.ts';

export async function handoff(services: Services, { session }: HostEventOf<'command'>): Promise<Effect[]> {
  await writeHandoff(services, session.id, 'request');
  return [];
}

export async function replay(services: Services, { session, args }: HostEventOf<'command'>): Promise<Effect[]> {
  const place = await services.places.of(session.cwd);
  const { found, problems } = await findReplayable(services, place, args || undefined, session.id);
  const text = await found?.baton(session.id);
  return [
    text ? { type: 'inject', text } : { type: 'notify', text: 'There is no earlier work here to replay.' },
    ...problems.map((problem): Effect => ({ type: 'notify', text: problem })),
  ];
}

export async function forget(services: Services, { session }: HostEventOf<'command'>): Promise<Effect[]> {
  await forgetBaton(services, session.cwd);
  const text = 'The next start or /clear here is fresh, unless you ask for more first. Nothing was deleted.';
  return [{ type: 'reply', text }];
}
