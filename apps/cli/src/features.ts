import { type Config, getSetting } from '@carryon/engine/internal';

/** What `install --without` can leave off, as the settings that do so. `--with` puts those back to their defaults. */
export const FEATURES = {
  shield: { 'shield.enabled': false },
  batons: { 'handoff.automatic': false },
  gauge: { 'gauge.enabled': false },
  recall: { 'memory.recall': false, 'memory.knownFixes': false },
  knowledge: { 'knowledge.indexEntries': 0, 'knowledge.askAfterCalls': 0 },
  images: { 'images.shrink': 'never' },
} satisfies Record<string, Record<string, boolean | number | string>>;

export type Feature = keyof typeof FEATURES;

export const FEATURE_NAMES = Object.keys(FEATURES) as Feature[];

export function featuresOff(config: Config): Feature[] {
  return FEATURE_NAMES.filter((name) =>
    Object.entries(FEATURES[name]).every(([key, off]) => getSetting(config, key) === off),
  );
}

/** The settings to write, each with its new value or with none to remove it. */
export function settingsFor(config: Config, choice: { on: Feature[]; off: Feature[] }) {
  const differing = (features: Feature[], wantsOff: boolean) =>
    features
      .flatMap((name) => Object.entries(FEATURES[name]))
      .filter(([key, off]) => (getSetting(config, key) === off) !== wantsOff)
      .map(([key, off]) => ({ key, value: wantsOff ? off : undefined }));
  return [...differing(choice.off, true), ...differing(choice.on, false)];
}
