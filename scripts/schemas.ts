/** Writes the published JSON Schemas from the zod models. With `--check` it fails instead if one is out of date. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import {
  Baton,
  Declaration,
  Effect,
  Event,
  Handoff,
  Hello,
  HostEvent,
  KnowledgeEntry,
  PROTOCOL_VERSION,
  Recall,
  SessionState,
  SharedHandoff,
} from '@carryon/core';
import { Config } from '@carryon/engine';
import * as z from 'zod';

const inFile = (name: string) => z.unknown().meta({ $ref: `${name}.json` });
const message = z.object({ jsonrpc: z.literal('2.0'), id: z.union([z.number(), z.string(), z.null()]) });
const version = z.object({ protocol: z.literal(PROTOCOL_VERSION) });

const PROTOCOL = z
  .union([
    message.extend({ method: z.literal('hello'), params: version.meta({ $ref: 'hello.json' }) }),
    message.extend({ method: z.literal('event'), params: inFile('host-event') }),
    message.extend({ result: z.union([version, z.object({ effects: z.array(inFile('effect')) })]) }),
    message.extend({ error: z.object({ code: z.int(), message: z.string() }) }),
  ])
  .describe(`One line between an adapter and \`carryon serve\`, in version ${PROTOCOL_VERSION} of the protocol`);

const SCHEMAS = {
  core: {
    event: Event,
    'session-state': SessionState,
    handoff: Handoff,
    'shared-handoff': SharedHandoff,
    baton: Baton,
    'knowledge-entry': KnowledgeEntry,
    recall: Recall,
    hello: Hello,
    'host-event': HostEvent,
    effect: Effect,
    declaration: Declaration,
    protocol: PROTOCOL,
  },
  engine: { config: Config },
};

for (const [name, models] of Object.entries(SCHEMAS)) {
  const folder = new URL(`../packages/${name}/schemas/`, import.meta.url);
  mkdirSync(folder, { recursive: true });
  for (const [model, schema] of Object.entries(models)) {
    const file = new URL(`${model}.json`, folder);
    const text = `${JSON.stringify(z.toJSONSchema(schema, { io: 'input' }), null, 2)}\n`;
    if (!process.argv.includes('--check')) writeFileSync(file, text);
    else if (!existsSync(file) || readFileSync(file, 'utf8') !== text) {
      console.error(`packages/${name}/schemas/${model}.json is out of date. Run: npm run generate`);
      process.exitCode = 1;
    }
  }
}
