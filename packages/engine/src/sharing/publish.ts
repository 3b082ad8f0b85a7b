import { hash } from 'node:crypto';
import { CarryonError, type Handoff, type Omission, oneLine, type Place, type TeamServer } from '@carryon/core';
import { parsePublicationId, publicationOf } from '@carryon/memory/internal/team';
import { inert } from '../secrets/inert.ts';
import { PATIENCE_MS, within } from '../servers/link.ts';
import type { Services } from '../services/services.ts';
import type { BinaryConsent } from './public-patch.ts';
import { exportHandoff } from './share.ts';

const TITLE_BYTES = 200;

/** The server of `place`. It first gets all that was waiting, so that nothing is shared that was since masked or forgotten. */
export async function serverOf(
  { team, archive }: Services,
  place: Place,
  { sendFirst = true } = {},
): Promise<TeamServer> {
  const [link] = team.links(place);
  if (!link)
    throw new CarryonError('not-enrolled', 'This project is not enrolled with a team.', 'Run `carryon team join URL`.');
  if (sendFirst && (await archive.excludes(place)))
    throw new CarryonError('excluded', 'This project is excluded from the archive.', 'Take it out of memory.exclude.');
  if (sendFirst) await link.drain();
  return link.server();
}

/** Shows a handoff to the team as it is now, with its patch, in the form that it would have in the repository. */
export async function publishHandoff(
  services: Services,
  handoff: Handoff,
  place: Place,
  binaries: BinaryConsent,
): Promise<Omission[]> {
  const server = await serverOf(services, place);
  const { markdown, patch } = await exportHandoff(services, handoff, place, binaries);
  const { request, goal } = await services.archive.masked(handoff.state, place);
  const title = inert(oneLine((request ?? goal)?.text ?? '', TITLE_BYTES));
  const about = {
    ...place,
    kind: 'handoff' as const,
    name: handoff.sessionId,
    title,
    at: services.now().toISOString(),
  };
  await server.publish(await publicationOf(services.archive, about, { text: markdown, patch: patch?.text }));
  return patch?.omitted ?? [];
}

/** Two members, or two projects, may each have a note of one name. */
const noteName = (server: TeamServer, { project }: Place, name: string) =>
  `${name}.${hash('sha256', `${server.member} ${project}`).slice(0, 6)}`;

/** Shows a knowledge entry to the team as it is now. */
export async function publishNote(
  services: Services,
  place: Place,
  note: { name: string; title: string; text: string },
): Promise<void> {
  const server = await serverOf(services, place);
  const { title, text } = inert(await services.archive.masked(note, place));
  const about = {
    ...place,
    kind: 'note' as const,
    name: noteName(server, place, note.name),
    title,
    at: services.now().toISOString(),
  };
  await server.publish(await publicationOf(services.archive, about, { text }));
}

export interface SharedItem {
  kind: 'handoff' | 'note';
  /** A handoff's session, or a note's name. */
  name: string;
  /** What `carryon show` takes. */
  id: string;
  /** Absent from the user's own. */
  author?: string;
  title: string;
  at: string;
}

/** The handoffs and notes that were shared from a project, the latest first. None, if it is not enrolled. */
export async function listPublished({ archive, team }: Services, place: Place): Promise<SharedItem[]> {
  const [link] = team.links(place);
  if (!link) return [];
  const sessions = link.server().then(({ history }) => history.sessions({ project: place.project }));
  const items = (await within(PATIENCE_MS, sessions)).flatMap(({ id, author, title = '', updatedAt }) => {
    const { kind, name = '' } = parsePublicationId(id) ?? {};
    return kind
      ? { kind, name: kind === 'note' ? name.replace(/\.\w+$/, '') : name, id, author, title, at: updatedAt }
      : [];
  });
  return inert(await archive.masked(items, place));
}

/** Takes back the user's handoff whose session's id starts with `name`, or their note whose name ends with it. */
export async function withdraw(
  services: Services,
  place: Place,
  kind: SharedItem['kind'],
  name: string,
): Promise<SharedItem> {
  const server = await serverOf(services, place, { sendFirst: false });
  const own = (await listPublished(services, place)).filter((item) => item.kind === kind && !item.author);
  const wanted = name.replace(/^(?:personal|team|global):/, '');
  const [item, another] = own.filter((each) =>
    kind === 'note'
      ? each.id === wanted || `/${each.name}`.endsWith(`/${wanted}`)
      : wanted && each.id.startsWith(wanted),
  );
  if (!item)
    throw new CarryonError(
      'id-unknown',
      `You have shared no ${kind} "${name}" here.`,
      '`carryon team list` names them.',
    );
  if (another)
    throw new CarryonError('id-ambiguous', `Several of your shared ${kind}s match "${name}".`, 'Give more of it.');
  await server.withdraw(item.id);
  return item;
}
