import type { Effect, HostEventOf } from '@carryon/core';
import { asksToGoOn, isBare, openQuestion } from '@carryon/core/internal';
import { deliver } from '../../handoffs/deliver.ts';
import { writeHandoff } from '../../handoffs/handoffs.ts';
import type { Services } from '../../services/services.ts';
import { carriedOver } from './notice.ts';

/**
 * The whole baton, for a session that got only a brief and whose first prompt carries that work on: it says so, or
 * answers the agent's open question in a word or two. The agent then has nothing to fetch, and no permission to ask.
 */
export async function batonToCarryOn(services: Services, prompt: HostEventOf<'prompt'>): Promise<Effect[]> {
  const { store } = services.archive;
  const { id: to, cwd } = prompt.session;
  const goesOn = asksToGoOn(prompt);
  if (!goesOn && (!isBare(prompt) || prompt.text.startsWith('/'))) return [];
  const [last] = await store.receipts({ to, limit: 1 });
  if (last?.form !== 'brief' || last.occasion === 'resume') return [];
  if ((await store.events(to, { kind: 'reply', limit: 1 })).length > 0) return [];

  const handoff = await writeHandoff(services, last.from);
  if (!handoff || !(goesOn || openQuestion(handoff.state))) return [];
  const news = await carriedOver(services, { from: last.from, to: prompt.session, occasion: 'request' });
  const baton = await deliver(services, { handoff, to, place: await services.places.of(cwd), occasion: 'request' });
  return baton ? [{ type: 'inject', text: baton.text }, ...news] : [];
}
