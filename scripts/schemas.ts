/** Writes the published JSON Schemas from the zod models. With `--check` it fails instead if one is out of date. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import {
  Baton,
  Effect,
  Event,
  Handoff,
  Hello,
  HostEvent,
  KnowledgeEntry,
  Recall,
  SessionState,
  SharedHandoff,
} from '@carryon/core';
import { Config } from '@carryon/engine';
import * as z from 'zod';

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
