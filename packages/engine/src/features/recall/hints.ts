import { type Effect, type HostEventOf, oneLine, type Recall } from '@carryon/core';
import { type Asker, findFileFact, findKnownFix, findWorkingCommand, recall } from '@carryon/memory';
import { namesFile, recalledInto, shortPath } from '@carryon/memory/internal';
import { fitted, type Line, quoteForAgent } from '../../archive/quoting.ts';
import { hasKnowledge } from '../../library/folders.ts';
import { loadLibrary } from '../../library/load.ts';
import type { Touched } from '../../services/events.ts';
import type { Services } from '../../services/services.ts';
import { day, hitLine } from './hit-lines.ts';
import { describeFix } from './lines.ts';
import { type Hint, outputOf } from './look-ups.ts';

const NOTES_READ = 20;

/** Says in brackets how the agent gets the whole of `id`, with so many events `around` it, if it can. */
function source({ howToFetch }: Services, id: string, around?: number): string {
  const how = howToFetch ? howToFetch(id) : `carryon show ${id}${around ? ` --around ${around}` : ''}`;
  return how && ` (${how})`;
}

function offer(services: Services, lines: Line[], occasion: Recall['occasion']): Hint[] {
  if (lines.length === 0) return [];
  const { text, ids } = fitted(services, lines);
  return [{ type: 'inject', text, receipt: { occasion, ids } }];
}

/** A few hits for a prompt that asks about the past, if there are good ones. */
export async function recallFor(services: Services, { session, text }: HostEventOf<'prompt'>): Promise<Effect[]> {
  const { archive, places, config, now } = services;
  if (!config.memory.recall) return [];
  const { project } = await places.of(session.cwd);
  const hits = await recall(archive, text, { project, sessionId: session.id, cues: config.memory.cues, now: now() });
  if (hits.length === 0) return [];
  const how = services.howToFetch?.('ID') ?? 'carryon show ID';
  const lines = [
    ...hits.map(hitLine),
    { text: `These may be what the user means.${how && ` For one in full: ${how}`}` },
  ];
  return [{ type: 'inject', text: await quoteForAgent(services, lines, session.id, 'prompt') }];
}

/** One line for a command that has just failed: the one that worked in its place, or what got past its error. */
export async function helpWithFailure(services: Services, event: HostEventOf<'tool-result'>): Promise<Hint[]> {
  const { archive, places, config } = services;
  const { session, action, agent } = event;
  const asker = { place: await places.of(session.cwd), sessionId: session.id, agent };
  const output = outputOf(event);
  const working =
    config.memory.workingCommands &&
    action?.type === 'command' &&
    (await findWorkingCommand(archive, { command: action.command, output }, asker));
  if (working) {
    const { id, at, command } = working;
    const text = `This command has failed every time in this project. On ${day(at)}, \`${oneLine(command, 300)}\` worked in its place${source(services, id, 10)}.`;
    return offer(services, [{ id, text }], 'failure');
  }
  const fix = config.memory.knownFixes && (await findKnownFix(archive, output, asker));
  if (!fix) return [];
  const reason = fix.reason ? ` It said: "${fix.reason}"` : '';
  const text = `A session on ${day(fix.at)} met this error and got past it by ${describeFix(fix)}${source(services, fix.id, 10)}.${reason}`;
  return offer(services, [{ id: fix.id, text }], 'failure');
}

/** One line for each of these files about which there is a note, a decision or an attempt that was taken back. */
export async function hintsFor(services: Services, { session, agent, paths }: Touched): Promise<Hint[]> {
  if (!services.config.memory.fileHints) return [];
  const place = await services.places.of(session.cwd);
  const asker = { place, sessionId: session.id, agent };
  const lines: Line[] = [];
  for (const path of paths) {
    const file = shortPath(path, place.worktree).replaceAll('\\', '/');
    const line = (await noteOn(services, file, asker)) ?? (await factOn(services, file, asker));
    if (line && lines.every(({ id }) => id !== line.id))
      lines.push({ id: line.id, text: `${oneLine(await services.archive.masked(file, place), 200)}: ${line.text}` });
  }
  return offer(services, lines, 'file');
}

async function noteOn(services: Services, file: string, asker: Asker): Promise<Line | undefined> {
  const { place, sessionId, agent } = asker;
  if (!hasKnowledge(services.shields.home, place)) return undefined;
  const { searchKnowledge, showKnowledge } = await loadLibrary();
  const name = file.slice(file.lastIndexOf('/') + 1);
  const options = { kinds: ['note', 'doc', 'adr'], limit: NOTES_READ };
  for (const hit of (await searchKnowledge(services, place, `"${name}"`, options)).hits) {
    if (hit.status !== 'active' || (hit.sessionId === sessionId && !agent)) continue;
    const shown = await showKnowledge(services, place, hit.id);
    if (!('entry' in shown)) continue;
    const { id, kind, updated, title, ref = [], body } = shown.entry;
    if (!namesFile([title, ...ref, body].join('\n'), file)) continue;
    if ((await recalledInto(services.archive.store, asker)).has(id)) continue;
    const start = oneLine(body.replace(/^#.*/gm, ''), 240);
    const gist = start.startsWith(title.replace(/…$/, '')) ? start : `${oneLine(title, 120)}. ${start}`;
    return {
      id,
      text: `${kind === 'adr' ? 'a decision record' : `a ${kind}`} of ${updated} says "${gist}"${source(services, id)}.`,
    };
  }
  return undefined;
}

async function factOn(services: Services, file: string, asker: Asker): Promise<Line | undefined> {
  const fact = await findFileFact(services.archive, file, asker);
  if (!fact) return undefined;
  const { kind, id, at, text, reason } = fact;
  if (kind === 'decision') return { id, text: `decided on ${day(at)}: "${text}"${source(services, id)}.` };
  return { id, text: `an attempt (${text}) was reverted on ${day(at)}: "${reason}"${source(services, id, 5)}.` };
}
