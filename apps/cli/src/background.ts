import { type Background, embedInBackground, findHome, loadConfig, relay, type Services } from '@carryon/engine';
import { detachAutonote } from './autonote-process.ts';
import { openServices } from './services.ts';
import { answerCommand } from './session-commands.ts';

let services: Services | undefined;

/** The store's side of a live session. If the store cannot be opened, the next event tries again. */
export const background: Background = async (host, event) => {
  services ??= await openServices(loadConfig(findHome(process.env).configFile).config);
  const effects = await relay(services, host, event);
  if (event.type === 'end' || event.type === 'start') await detachAutonote(services);
  return event.type === 'command' ? [...effects, ...(await answerCommand(services, event))] : effects;
};

/** The same for a process that outlives the event, and so has time to embed what each turn has added. */
export const lastingBackground: Background = async (host, event) => {
  const effects = await background(host, event);
  if (services && event.type === 'turn-end') void embedInBackground(services);
  return effects;
};
