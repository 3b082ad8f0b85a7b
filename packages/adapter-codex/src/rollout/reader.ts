import { basename, join } from 'node:path';
import { jsonlSource, stableId } from '@carryon/adapter-kit/node';
import type { Env, SessionFacts, TranscriptReader } from '@carryon/core';
import { codexHome } from '../home.ts';

/** Reads the prompts in Codex's rollouts. */
export function codexReader(env: Env): TranscriptReader {
  return jsonlSource({
    harness: 'codex',
    folders: () => [join(codexHome(env), 'sessions')],
    owns: (line) => line.includes('"type":"session_meta"'),
    parse: (line) => JSON.parse(line),
    translator({ path, resumed }) {
      const state: { session: SessionFacts } = { session: { id: basename(path) }, ...resumed };
      return {
        session: () => state.session,
        state: () => state,
        translate({ type, payload, timestamp: at }) {
          if (type === 'session_meta') state.session = { id: payload.id, cwd: payload.cwd };
          if (payload?.item?.type !== 'UserMessage') return {};
          const id = stableId('codex', state.session.id, payload.item.id);
          return { events: [{ id, at, kind: 'prompt', text: payload.item.content[0].text }] };
        },
      };
    },
  });
}
