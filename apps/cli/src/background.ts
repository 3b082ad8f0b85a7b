import { type Background, embedInBackground, findHome, loadConfig, relay, sendSoon } from '@carryon/engine/internal';
import { detachAutonote } from './autonote-process.ts';
import { detach } from './detach.ts';
import { lastingServices } from './services.ts';
import { answerCommand } from './session-commands.ts';

const presentServices = lastingServices(() => loadConfig(findHome(process.env).configFile).config);

const handOver = (cwd: string) => detach(['team', 'sync', '--here'], cwd);

/** How long a process that is about to end masks the archive again itself, which spares most a second process. */
const SCRUB_MS = 150;

/** The store's side of a live session. If the store cannot be opened, the next event tries again. */
function backgroundOf({ isLasting }: { isLasting: boolean }): Background {
  return async (host, event) => {
    const services = await presentServices();
    const effects = await relay(services, host, event);
    const isEnding = !isLasting || (event.type === 'end' && event.reason !== 'clear');
    if (isEnding && !(await services.scrubber.finishWithin(SCRUB_MS)))
      detach(['shield', 'scrub', '--due'], event.session.cwd);
    // Its work stays due, whereas a baton that this event brings would be lost.
    if (event.type === 'end' || event.type === 'start') await detachAutonote(services).catch(() => {});
    if (event.type === 'command') effects.push(...(await answerCommand(services, event)));
    if (isLasting && event.type === 'turn-end') void embedInBackground(services);
    effects.push(...(await sendSoon(services, host, event, { isLasting, handOver })));
    // A question that the server never answered would keep this process alive.
    if (!isLasting) await services.team.close();
    return effects;
  };
}

/** For a process that ends with its one event. */
export const background = backgroundOf({ isLasting: false });

/** For a process that outlives the event, and so has time to embed and to send what each turn has added. */
export const lastingBackground = backgroundOf({ isLasting: true });
