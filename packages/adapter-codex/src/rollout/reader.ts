import { basename } from 'node:path';
import { jsonlSource } from '@carryon/adapter-kit/node';
import type { Env, TranscriptReader } from '@carryon/core';
import { codexHome } from '../home.ts';
import { companions, foldersIn, threadIdIn, threadOf, unzstd } from './files.ts';
import { parseRecord, type RolloutRecord } from './records.ts';
import { newState, Rollout, type State } from './translate.ts';

const OWN_TYPES = new Set(['session_meta', 'response_item', 'event_msg']);

/** Reads rollouts, as Codex calls its transcripts, in every form that it has written. */
export function codexReader(env: Env): TranscriptReader {
  return jsonlSource<RolloutRecord, { rollout: State }>({
    harness: 'codex',
    folders: () => foldersIn(codexHome(env)),
    compressed: { '.zst': unzstd },
    companions,
    groupOf: (path) => threadIdIn(path) ?? '',
    owns(line) {
      const record = parseRecord(line);
      return record !== undefined && !record.isBare && OWN_TYPES.has(record.type);
    },
    parse: parseRecord,
    async translator({ path, modifiedAt, resumed, earlierLines }) {
      if ((await threadOf(path))?.isInternal) return undefined;
      const state = resumed?.rollout ?? newState(threadIdIn(path) ?? basename(path), modifiedAt);
      const rollout = new Rollout(state, path, earlierLines);
      return {
        session: () => state.session,
        state: () => ({ rollout: state }),
        translate: (record) => rollout.translate(record),
      };
    },
  });
}
