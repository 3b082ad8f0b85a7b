/** Writes the published JSON Schemas from the zod models. */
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
import { emit } from './generated.ts';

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
  for (const [model, schema] of Object.entries(models)) {
    emit(
      `packages/${name}/schemas/${model}.json`,
      `${JSON.stringify(z.toJSONSchema(schema, { io: 'input' }), null, 2)}\n`,
    );
  }
}
