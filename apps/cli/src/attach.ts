import type { Hello } from '@carryon/core';
import { type Background, Dispatcher, findHome, isDisabled, Shields } from '@carryon/engine';

/** Makes the dispatcher for a harness, whether that keeps one engine or starts a process for each event. */
export function connector(background: Background) {
  if (isDisabled(process.env)) return () => ({ dispatch: async () => [] });
  const shields = new Shields(findHome(process.env), process.env);
  return (hello: Hello) => new Dispatcher(hello, { background, shields });
}
