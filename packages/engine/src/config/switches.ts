import { getSetting } from './edit.ts';
import type { Config } from './schema.ts';

/** What `install --without` can leave off, as the settings that do so. `--with` puts those back to their defaults. */
const SETTINGS = {
  shield: { 'shield.enabled': false },
  batons: { 'handoff.automatic': false },
  gauge: { 'gauge.enabled': false },
  recall: { 'memory.recall': false, 'memory.knownFixes': false },
  knowledge: { 'knowledge.indexEntries': 0, 'knowledge.askAfterCalls': 0 },
  images: { 'images.shrink': 'never' },
} satisfies Record<string, Record<string, boolean | number | string>>;

export type Switch = keyof typeof SETTINGS;

export const SWITCHES = Object.keys(SETTINGS) as Switch[];

export function featuresOff(config: Config): Switch[] {
  return SWITCHES.filter((name) =>
    Object.entries(SETTINGS[name]).every(([key, off]) => getSetting(config, key) === off),
  );
}

/** The settings to write, each with its new value or with none to remove it. */
export function settingsFor(config: Config, choice: { on: Switch[]; off: Switch[] }) {
  const differing = (features: Switch[], wantsOff: boolean) =>
    features
      .flatMap((name) => Object.entries(SETTINGS[name]))
      .filter(([key, off]) => (getSetting(config, key) === off) !== wantsOff)
      .map(([key, off]) => ({ key, value: wantsOff ? off : undefined }));
  return [...differing(choice.off, true), ...differing(choice.on, false)];
}
