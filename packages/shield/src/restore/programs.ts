/** What programs make of their arguments and input, once the shell has taken its own quotes off. */
import { programOf } from '../shell-tree.ts';
import type { Language } from '../spelling/format.ts';
import { stringAround } from './languages.ts';
import { delicate, layer, type Place, unclear, without } from './place.ts';
import { placeInValue, URL_PART } from './values.ts';

/** Finds the marker's place in a text. */
export type Finder = (text: string) => Place;

export interface Surroundings {
  readonly marker: string;
  readonly inShell: Finder;
  /** For text that the program prints. */
  readonly inOutput: Finder;
  readonly outputFile: string | undefined;
  inFile(path: string, text: string, marker: string): Place;
}

/** `args` follow the program's name, and the one at `index` holds the marker. */
interface Argument {
  readonly args: readonly string[];
  readonly index: number;
  readonly word: string;
  readonly previous: string;
}

interface Program {
  readonly names: RegExp;
  /** Undefined where it takes the text as it is. */
  argument?(argument: Argument, around: Surroundings): Place | undefined;
  input?(text: string, args: readonly string[], around: Surroundings): Place | undefined;
}

function inCode(language: Language, code: string, { marker }: Surroundings): Place {
  const { content, layer } = stringAround(language, code, marker);
  return [...placeInValue(content, marker), layer];
}

/** It runs the code that follows `flag`, or else its input if it is given no file. */
function interpreter(names: RegExp, language: Language, flag: RegExp): Program {
  return {
    names,
    argument: ({ word, previous }, around) =>
      flag.test(previous) || flag.test(word.replace(/=[\s\S]*/, '')) ? inCode(language, word, around) : undefined,
    input: (text, args, around) =>
      language === 'sql' || args.every((arg) => arg.startsWith('-')) ? inCode(language, text, around) : undefined,
  };
}

const ECHO = without('an argument of echo, which shells do not print alike', /\\/);
const PRINTF_FORMAT = layer("printf's format", (text) => text.replace(/[%\\]/g, '$&$&'));
const withLineBreaks = (text: string) => text.replaceAll('\\n', '\n');

function inPrintf({ args, index, word }: Argument, { inOutput }: Surroundings): Place {
  const formatAt = args[0] === '-v' ? 2 : args[0] === '--' ? 1 : 0;
  if (index === formatAt) return [...inOutput(withLineBreaks(word)), PRINTF_FORMAT];
  const format = withLineBreaks(args[formatAt] ?? '');
  const slots = format.match(/%s/g)?.length ?? 0;
  if (slots === 0 || /%[^s]/.test(format.replaceAll('%%', ''))) return [unclear("an argument of printf's")];
  let next = index - ((index - formatAt - 1) % slots);
  return inOutput(format.replace(/%s/g, () => args[next++] ?? ''));
}

const SUBSTITUTION = /s([^\w\s\\])(?:\\.|(?!\1)[^\\])*\1((?:\\.|(?!\1)[^\\])*)\1/g;

function inSed({ args, index, word }: Argument, { marker, inFile, outputFile }: Surroundings): Place {
  const [, delimiter, replacement] = [...word.matchAll(SUBSTITUTION)].find((match) => match[2]?.includes(marker)) ?? [];
  if (!delimiter || !replacement) return [delicate("sed's script, outside a replacement")];
  const spell = (text: string) =>
    text.replace(/[\s\S]/g, (each) => (`\\&\n${delimiter}`.includes(each) ? `\\${each}` : each));
  const file = outputFile ?? (index < args.length - 1 ? args.at(-1) : undefined) ?? '';
  return [...inFile(file, replacement, marker), layer("sed's replacement", spell)];
}

function inCurl({ word, previous }: Argument, { marker }: Surroundings): Place | undefined {
  if (/^(?:-F|--form)$/.test(previous)) return [without("a field of curl's form", /[;",]|^[@<]/)];
  if (/^(?:-u|--(?:proxy-)?user|--data-urlencode|--form-string)$/.test(previous)) return [];
  const isForm = /^(?:-d|--(?:post-)?data(?:-raw|-binary)?)$/.test(previous) && /^[\w.%[\]-]+=/.test(word);
  return isForm || (word.startsWith('--data=') && !word.includes('{')) ? [URL_PART] : word === marker ? [] : undefined;
}

/** These hand their arguments to a shell once more, so they count before any program that they name. */
const RUNNERS: readonly Program[] = [
  {
    names: /^(?:eval|ssh|watch)$/,
    argument: ({ args }, { inShell }) => inShell(args.join(' ')),
    input: () => [unclear('the input of another shell')],
  },
  {
    names: /^(?:cmd|pwsh|powershell|tmux|screen|parallel|expect|make|helm)$/,
    argument: () => [without('an argument that the program parses again', /[^\w@+=:./-]/)],
  },
  { names: /^(?:xargs|envsubst|crontab|at)$/, input: () => [unclear('input that the program parses')] },
];

const PROGRAMS: readonly Program[] = [
  {
    names: /^(?:(?:ba|z|da|k|a)?sh|su)$/,
    argument: ({ word, previous }, { inShell }) => (/^-[a-z]*c$/.test(previous) ? inShell(word) : undefined),
    input: (text, args, { inShell }) => (args.every((arg) => arg.startsWith('-')) ? inShell(text) : undefined),
  },
  {
    names: /^echo$/,
    argument: ({ args }, { inOutput }) => [
      ...inOutput(withLineBreaks(args.join(' ').replace(/^(?:-[neE]+ )+/, ''))),
      ECHO,
    ],
  },
  { names: /^printf$/, argument: inPrintf },
  { names: /^cat$/, input: (text, _, { inOutput }) => inOutput(text) },
  {
    names: /^tee$/,
    input: (text, args, { inFile, marker }) => inFile(args.find((arg) => !arg.startsWith('-')) ?? '', text, marker),
  },
  { names: /^g?sed$/, argument: inSed },
  { names: /^(?:perl|[gm]?awk|sd)$/, argument: () => [delicate('a program whose quoting carryon does not know')] },
  {
    names: /^(?:e?grep|rg|ag)$/,
    argument: ({ args }) => (args.some((arg) => /^-[a-zA-Z]*F|^--fixed/.test(arg)) ? [] : [unclear('a pattern')]),
  },
  {
    names: /^[jy]q$/,
    argument: ({ args, index, word }, around) =>
      args[index - 2] === '--arg' ? undefined : inCode('json', word, around),
  },
  { names: /^(?:curl|wget)$/, argument: inCurl },
  {
    names: /^kubectl$/,
    input: (text, args, { inFile, marker }) => (args.includes('-f') ? inFile('input.yaml', text, marker) : undefined),
  },
  interpreter(/^python[\d.]*$/, 'python', /^-[A-Za-z]*c$/),
  interpreter(/^(?:node|bun|deno|tsx|mongosh)$/, 'javascript', /^(?:-e|-p|-pe|--eval|--print|eval)$/),
  interpreter(/^ruby$/, 'ruby', /^-[a-z]*e$/),
  interpreter(/^php$/, 'php', /^-r$/),
  interpreter(/^(?:psql|mysql|mariadb)$/, 'sql', /^(?:-[A-Za-z]{0,3}[ce]|--command|--execute)$/),
  interpreter(/^(?:sqlite3|duckdb)$/, 'sql', /^[^-]/),
];

/** The program among a command's words. The last counts, so that `sudo`, `env` or `docker exec` may go before it. */
function programIn(words: readonly string[], takes: 'argument' | 'input') {
  const among = (programs: readonly Program[]) =>
    words.flatMap((word, at) => {
      const program = programs.find((each) => each[takes] && each.names.test(programOf(word)));
      return program ? { program, at } : [];
    });
  const programs = among(PROGRAMS);
  return programs.find(({ at }) => at === 0) ?? among(RUNNERS)[0] ?? programs.at(-1);
}

export function placeInArgument(words: readonly string[], around: Surroundings): Place {
  const position = words.findIndex((each) => each.includes(around.marker));
  const word = words[position];
  if (word === undefined) return [unclear('an argument')];
  const found = programIn(words.slice(0, position), 'argument');
  const args = words.slice((found?.at ?? 0) + 1);
  const index = args.indexOf(word);
  const place = found?.program.argument?.({ args, index, word, previous: args[index - 1] ?? '' }, around);
  // An option's value may follow it in the same word.
  return place ?? placeInValue(word.replace(/^--?[\w-]+=(?=[{[])/, ''), around.marker);
}

export function placeInInput(words: readonly string[], text: string, around: Surroundings): Place {
  const found = programIn(words, 'input');
  return found?.program.input?.(text, words.slice(found.at + 1), around) ?? placeInValue(text, around.marker);
}
