import { type Background, findHome, loadConfig, relay, type Services } from '@carryon/engine';
import { openServices } from './services.ts';

let services: Services | undefined;

/** The store's side of a live session. If the store cannot be opened, the next event tries again. */
export const background: Background = async (host, event) => {
  services ??= await openServices(loadConfig(findHome(process.env).configFile).config);
  return relay(services, host, event);
};
