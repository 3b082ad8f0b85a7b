import { createRequire } from 'node:module';
import { Ajv2020 } from 'ajv/dist/2020.js';

const NAMES = ['protocol', 'hello', 'host-event', 'effect', 'declaration', 'event'] as const;

const require = createRequire(import.meta.url);
// Each format comes with a pattern that checks it.
const ajv = new Ajv2020({ validateFormats: false, allowUnionTypes: true });
for (const name of NAMES) ajv.addSchema(require(`@carryon/core/schemas/${name}.json`), `${name}.json`);

/** The values that break a published schema. */
export function breaking(name: (typeof NAMES)[number], values: unknown[]): unknown[] {
  return values.filter((value) => !ajv.validate(`${name}.json`, value));
}
