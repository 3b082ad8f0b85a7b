import type { Hello } from '@carryon/core';
import { type Background, Dispatcher, findHome, isDisabled, Log, Shields } from '@carryon/engine/internal';

/** Makes the dispatcher for a harness, whether that keeps one engine or starts a process for each event. */
export function connector(background: Background, { outlivesHooks = false } = {}) {
  if (isDisabled(process.env)) return () => ({ dispatch: async () => [] });
  const home = findHome(process.env);
  process.on('uncaughtExceptionMonitor', (error) => new Log(home, 'engine').crash(error));
  const shields = new Shields(home, process.env);
  return (hello: Hello) => new Dispatcher(hello, { background, shields, outlivesHooks });
}
