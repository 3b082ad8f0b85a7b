/** Cuts a real session in mid-task, and works out from what came next what a successor would have needed. */
import { basename } from 'node:path';
import type { Event, EventOf } from '@carryon/core';
import { range } from './figure.ts';

export const NEEDS = ['files', 'commands', 'names', 'findings', 'lasting'] as const;
export type Need = (typeof NEEDS)[number];

const CUTS_EACH = 3;
/** In calls: how many a context holds at a cut, how many of them are the present turn's, and how many are looked ahead. */
const CALLS = { inContext: 40, inTurn: 5, ahead: 12 };
const FINDINGS = { count: 3, leastLength: 120, quoted: 60 };

const IDENTIFIER = /\b(?:[A-Za-z][a-z\d]+(?:[A-Z][a-z\d]+)+|[A-Za-z\d]+(?:_[A-Za-z\d]+)+|(?=[a-f]*\d)[\da-f]{7,40})\b/g;
const PROJECT_COMMAND =
  /(?<=(?:^|&&|;)\s*)(?:pytest|(?:bun|cargo|go|just|make|mise|npm|npx|pnpm|uv|yarn)(?: run)? [\w:.-]+)/g;
const IRREVERSIBLE =
  /\b(?:git (?:cherry-pick|commit|merge|push|rebase|stash|tag)|gh pr (?:create|merge)|npm publish)\b/;

export const squeezed = (text: string) => text.replace(/\s+/g, ' ').trim();
export const wordsOf = (event: Event) =>
  event.kind === 'call' ? JSON.stringify(event.input ?? '') : 'text' in event ? event.text : '';

const isCall = (event: Event) => event.kind === 'call';
const beginsTurn = ({ kind }: Event) => kind === 'prompt' || kind === 'notice';
const commandOf = ({ action }: EventOf<'call'>) => (action?.type === 'command' ? action.command : '');
const since = (events: Event[], isStart: (event: Event) => boolean) =>
  events.slice(Math.max(0, events.findLastIndex(isStart)));

/** What the model held after `events`. */
export const contextOf = (events: Event[]) => since(events, ({ kind }) => kind === 'compaction');

/** The events from `cut` on, for as long as the agent worked with no new word from anyone. */
function sequel(events: Event[], cut: number): Event[] {
  let calls = 0;
  const rest = events.slice(cut);
  const end = rest.findIndex((event) => beginsTurn(event) || (isCall(event) && ++calls > CALLS.ahead));
  return end < 0 ? rest : rest.slice(0, end);
}

/** Where to cut a main conversation, as counts of events: spread over it, and each with no call left open. */
export function cutsIn(events: Event[]): number[] {
  const places: number[] = [];
  for (const [index, event] of events.entries()) {
    if (event.kind !== 'result' || index < (places.at(-1) ?? Number.NEGATIVE_INFINITY) + 4 * CALLS.ahead) continue;
    const context = contextOf(events.slice(0, index + 1));
    const turn = since(context, beginsTurn);
    const calls = turn.filter(isCall).length;
    const isSettled = calls === turn.filter(({ kind }) => kind === 'result').length;
    const isDeep = calls >= CALLS.inTurn && context.filter(isCall).length >= CALLS.inContext;
    if (isSettled && isDeep && sequel(events, index + 1).filter(isCall).length === CALLS.ahead) places.push(index + 1);
  }
  return [
    ...new Set(
      range(CUTS_EACH).flatMap((part) => places[Math.floor(((part + 0.5) * places.length) / CUTS_EACH)] ?? []),
    ),
  ];
}

function namedBy(call: EventOf<'call'>): [string, Need][] {
  const all = (text: string, pattern: RegExp, need: Need) =>
    (text.match(pattern) ?? []).map((found): [string, Need] => [found, need]);
  if (call.action && 'paths' in call.action) return call.action.paths.map((path) => [basename(path), 'files']);
  if (call.tool === 'Grep') return all(String(Reflect.get(Object(call.input), 'pattern') ?? ''), IDENTIFIER, 'names');
  const line = (commandOf(call).split('\n', 1)[0] ?? '').replace(/\S*\/\S*/g, '');
  return [...all(line, PROJECT_COMMAND, 'commands'), ...all(line, IDENTIFIER, 'names')];
}

/** The texts that a baton should hold at `cut`. */
export function needsAt(events: Event[], cut: number): Map<string, Need> {
  const context = contextOf(events.slice(0, cut));
  const known = context.map(wordsOf).join('\n');
  const needs = new Map<string, Need>();
  // What the agent named without having been shown it again, it had remembered.
  let shownAgain = '';
  for (const event of sequel(events, cut)) {
    if (event.kind === 'result') shownAgain += event.text;
    for (const [text, need] of isCall(event) ? namedBy(event) : []) {
      if (known.includes(text) && !shownAgain.includes(text)) needs.set(text, need);
    }
  }

  const messages = since(context, beginsTurn).flatMap((event) => (event.kind === 'reply' ? squeezed(event.text) : []));
  for (const text of messages.filter(({ length }) => length >= FINDINGS.leastLength).slice(-FINDINGS.count))
    needs.set(text.slice(0, FINDINGS.quoted), 'findings');

  const failed = new Set(
    context.flatMap((event) => (event.kind === 'result' && event.outcome !== 'ok' ? event.call : [])),
  );
  const lasting = context
    .filter(isCall)
    .flatMap((call) => (failed.has(call.id) ? [] : (IRREVERSIBLE.exec(commandOf(call))?.[0] ?? [])))
    .at(-1);
  return lasting ? needs.set(lasting, 'lasting') : needs;
}
