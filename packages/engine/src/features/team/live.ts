import { describeError, type Effect, oneLine } from '@carryon/core';
import { waiting } from '@carryon/memory/internal/team';
import type { Host } from '../../handoffs/runs.ts';
import type { BackgroundEvent } from '../../pipeline/background.ts';
import type { Services } from '../../services/services.ts';
import { Marks } from '../../system/marks.ts';

/** The events after which there is something to send, or to hear of. */
const OCCASIONS: BackgroundEvent['type'][] = ['start', 'turn-end', 'end'];

export interface Sender {
  /** Whether this process goes on after the event. */
  isLasting: boolean;
  /** Has another process send what is waiting for the project in `cwd`. */
  handOver(cwd: string): void;
}

/**
 * Starts to send what a session has stored to its project's server, and never waits for that. So the user hears of a
 * failure with a later event, once. It does not reject.
 */
export async function sendSoon(
  services: Services,
  host: Host,
  event: BackgroundEvent,
  sender: Sender,
): Promise<Effect[]> {
  if (!OCCASIONS.includes(event.type)) return [];
  const fault = await startSending(services, event, sender).catch(describeError);
  // A start could only tell of a failure from before this session.
  if (!fault || event.type !== 'turn-end') return [];
  const text = oneLine(`Work is being kept on this machine until the team's server takes it. ${fault}`, 600);
  const marks = new Marks(services.shields.home);
  return marks.isFirst(JSON.stringify(host.process), text) ? [{ type: 'notify', text }] : [];
}

/** Returns what kept the attempt before this one from getting through. */
async function startSending({ team, places }: Services, event: BackgroundEvent, { isLasting, handOver }: Sender) {
  const { cwd } = event.session;
  const [link] = team.hasServers() ? team.links(await places.of(cwd)) : [];
  if (!link) return undefined;
  const fault = link.lastFault();
  if (isLasting && (event.type !== 'end' || event.reason === 'clear')) link.drain().catch(() => {});
  else if (event.type === 'start' || (await waiting(link.route)).length > 0) handOver(cwd);
  return fault;
}
