import { type Effect, type HostEventOf, oneLine } from '@carryon/core';
import { findKnownFix, type KnownFix, recall } from '@carryon/memory';
import { shortPath } from '@carryon/memory/internal';
import type { Services } from '../services.ts';
import { day, handOver, hitLine } from './history.ts';

const MOST_NAMED = 3;

/** A few hits for a prompt that points to the past, if there are good ones. */
export async function recallFor(services: Services, { session, text }: HostEventOf<'prompt'>): Promise<Effect[]> {
  const { archive, places, config, now } = services;
  if (!config.memory.recall) return [];
  const { project } = await places.of(session.cwd);
  const hits = await recall(archive, text, { project, sessionId: session.id, cues: config.memory.cues, now: now() });
  if (hits.length === 0) return [];
  const lines = [...hits.map(hitLine), { text: 'These may be what the user means. For one in full: carryon show ID' }];
  return [{ type: 'inject', text: await handOver(services, lines, session.id, 'prompt') }];
}

/** One line on how an earlier session got past the error that a command has just met, if one did. */
export async function knownFix(services: Services, { session, value }: HostEventOf<'tool-result'>): Promise<Effect[]> {
  const { archive, places, config } = services;
  if (!config.memory.knownFixes || typeof value !== 'string') return [];
  const fix = await findKnownFix(archive, value, { place: await places.of(session.cwd), sessionId: session.id });
  if (!fix) return [];
  return [
    { type: 'inject', text: await handOver(services, [{ id: fix.id, text: fixLine(fix) }], session.id, 'failure') },
  ];
}

function fixLine({ id, at, files, commands, worktree }: KnownFix): string {
  const last = (items: string[]) =>
    `${items.slice(-MOST_NAMED).join(', ')}${items.length > MOST_NAMED ? ' and more' : ''}`;
  const done = [
    files.length > 0 && `editing ${last(files.map((path) => oneLine(shortPath(path, worktree), 100)))}`,
    commands.length > 0 && `running ${last(commands.map((command) => `\`${oneLine(command, 120)}\``))}`,
  ];
  return `A session on ${day(at)} met this error and got past it by ${done.filter(Boolean).join(' and ')} (carryon show ${id} --around 10).`;
}
