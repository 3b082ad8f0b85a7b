import { field, member } from '@carryon/adapter-kit';
import type { Outcome } from '@carryon/core';
import { MASKED } from '../tools.ts';
import { parseJson } from './records.ts';

/** How a call went. */
export interface Ending {
  outcome: Outcome;
  text: string;
  /** The id under which a command goes on running. */
  runsAs?: string;
}

const HEADER =
  /^(?:(?:Chunk ID|Wall time|Exit code|Duration|Original token count|Total output lines|Command): .*\n|Process (?:exited|running) with .*\n)+Output:\n?/;
const INTERRUPTED = /^(?:Wall time: .*\n)?aborted(?: by user\b|$)/;
const REFUSED =
  /^(?:(?:Command|Tool call) blocked by PreToolUse hook|(?:exec command|patch) rejected|user (?:rejected|cancelled) MCP|.{0,600}\bRejected\()/;
const FAILED =
  /^(?:apply_patch verification failed|\w+ failed\b|failed to |failed in sandbox|execution error|unsupported (?:custom tool )?call|err: |tool call error|command timed out)/;

export const outcomeOfExit = (code: string | undefined): Outcome => (code === '0' ? 'ok' : code ? 'error' : 'unknown');

/** A command's result, if `output` is one of those that Codex gives as JSON. */
export function commandEnding(output: string): Ending | undefined {
  const json = output.startsWith('{') ? parseJson(output) : undefined;
  const text = member(json, 'output');
  const code = field(json, 'exit_code') ?? field(member(json, 'metadata'), 'exit_code');
  const runsAs = code ? undefined : field(json, 'session_id');
  return typeof text === 'string' && (code || runsAs) ? { outcome: outcomeOfExit(code), text, runsAs } : undefined;
}

/** A tool's output without the figures that Codex puts around it. `usual` is the outcome if nothing shows one. */
export function endingOf(output: string, usual: Outcome = 'ok'): Ending {
  if (output.startsWith(MASKED)) return { outcome: 'unknown', text: output.slice(MASKED.length).trimStart() };
  const ending = commandEnding(output);
  if (ending) return ending;
  const [header = ''] = HEADER.exec(output) ?? [];
  const text = output.slice(header.length);
  const code = /(?:Exit code:|exited with code) (-?\d+)/.exec(header)?.[1];
  const runsAs = /running with session ID (\d+)/.exec(header)?.[1];
  if (code || runsAs) return { outcome: outcomeOfExit(code), text, runsAs };
  if (INTERRUPTED.test(text)) return { outcome: 'interrupted', text };
  return { outcome: REFUSED.test(text) ? 'denied' : FAILED.test(text) ? 'error' : usual, text };
}
