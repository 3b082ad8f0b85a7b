/** Which names, files and commands the work keeps coming back to. Each mention counts, and fades as work goes on. */
import type { EventOf } from '../models/event.ts';
import type { Mention, OpenCall } from '../models/state.ts';
import { clip } from '../text.ts';
import { definitionsIn, textsIn } from './describe.ts';
import type { FullState } from './state.ts';

const KEPT = 300;
/** After this many calls a mention counts half. */
const HALF_LIFE = 12;

/** What someone chose to name says more than what a file or an output happened to hold. */
const WEIGHTS = { chosen: 3, defined: 3, written: 1.5, shown: 1 };

const PATH =
  /(?<![\w./@:-])\/?(?:[\w.@-]+\/)*[\w-]{2,}(?:\.[\w-]+)*\.(?:[cm]?[jt]sx?|py|go|rs|rb|exs?|heex|java|kt|swift|cs|php|[ch](?:pp)?|cc|sh|sql|vue|svelte|s?css|html|md|json|ya?ml|toml)\b(?![.(]\w)/g;
/** Words that only code has: `parseLine`, `ParseLine`, `parse_line`. */
const NAME = /(?<![\w{])(?:[A-Za-z][a-z\d]+(?:[A-Z]+[a-z\d]+)+|[A-Za-z][A-Za-z\d]*(?=_))(?:_[A-Za-z\d]+)*\b/g;
/** In code that nobody spoke of, two words in lower camel case are mostly a local variable. */
const VARIABLE = /^[a-z]+[A-Z][a-z]+$/;
const CHECK =
  /\b(?:(?:npm|pnpm|yarn|bun|deno|mise|just|make|cargo|go|mix|dotnet|mvn|gradle|rake)(?: run)? (?:test|lint|build|fmt|format|check|typecheck|vet|clippy)(?:[:-]\w+)*|pytest)\b/g;

export function weightAt({ weight, step }: Mention, now: number): number {
  return weight * 0.5 ** ((now - step) / HALF_LIFE);
}

/** The weightiest first. */
export function ranked(mentions: Mention[], now: number): Mention[] {
  return mentions.toSorted((a, b) => weightAt(b, now) - weightAt(a, now));
}

function add(list: Mention[], names: string[], weight: number, step: number): void {
  if (names.length === 0) return;
  const counts = new Map<string, number>();
  for (const name of names) if (name.length <= 200) counts.set(name, (counts.get(name) ?? 0) + 1);
  // One of three names in a text matters more than one of three hundred.
  const share = weight / Math.sqrt(Math.max(1, counts.size / 8));
  const known = new Map(list.map((mention) => [mention.name, mention]));
  for (const [name, count] of counts) {
    const before = known.get(name);
    const total = (before ? weightAt(before, step) : 0) + share * Math.sqrt(Math.min(count, 9));
    const mention = { name, weight: Math.round(total * 100) / 100, step };
    if (before) Object.assign(before, mention);
    else list.push(mention);
  }
  if (list.length > KEPT * 1.5) list.splice(0, list.length, ...ranked(list, step).slice(0, KEPT));
}

function note({ mentions, stepCount }: FullState, whole: string, weight: number, isCode = false): string {
  // Very long words are data. They, and the words at a cut, are no names.
  const text = clip(whole, 16_000, '…').replace(/(?<!\S)\S{200,}|(?<!\w)\w*…\w*|\\(?:[nt]|u[\da-f]{4})/g, ' ');
  // Paths in code are mostly imports and examples.
  add(mentions.paths, text.match(PATH) ?? [], isCode ? weight / 10 : weight, stepCount);
  const names =
    text
      .replace(PATH, ' ')
      .replace(/(?<!\S)[^\s/]*\/[^\s/]*\/\S*/g, ' ')
      .match(NAME) ?? [];
  const telling = names.filter(
    (name) =>
      name.length > 5 && name.length < 64 && !/\d{3}/.test(name) && (weight >= WEIGHTS.chosen || !VARIABLE.test(name)),
  );
  add(mentions.names, telling, weight, stepCount);
  // What a text defines matters more than the variables and library calls around it.
  add(
    mentions.names,
    definitionsIn(text).flatMap((name) => name.match(NAME) ?? []),
    WEIGHTS.defined,
    stepCount,
  );
  return text;
}

/** For what the user or the agent wrote: a prompt, a plan, a message. */
export function noteWords(state: FullState, text: string): void {
  add(state.mentions.commands, note(state, text, WEIGHTS.chosen).match(CHECK) ?? [], WEIGHTS.chosen, state.stepCount);
}

export function noteCall(state: FullState, { input, action }: EventOf<'call'>): void {
  const text = textsIn(input)
    .filter(([name]) => !/mode$|^status$/.test(name))
    .map(([, value]) => value)
    .join('\n');
  if (action?.type === 'edit') note(state, text, WEIGHTS.written, true);
  else noteWords(state, text);
}

export function noteOutput(state: FullState, { action }: OpenCall, output: string): void {
  if (action?.type === 'agent') noteWords(state, output);
  else if (action?.type !== 'edit') note(state, output, WEIGHTS.shown, action?.type === 'read');
}
