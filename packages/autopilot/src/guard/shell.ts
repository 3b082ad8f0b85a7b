import {
  type Command,
  type CommandArgument,
  forEachChild,
  parse,
  type Redirection,
  type SyntaxNode,
  type WordPart,
} from 'unbash';
import { type Call, programName } from './call.ts';
import { FINDERS, withListings } from './listings.ts';
import { innerOf } from './wrappers.ts';

/** Programs within programs, as in `sudo sh -c 'xargs …'`. Real commands have three or four. */
const DEEPEST = 24;
/** A few lines that double a variable again and again are refused, and not followed. */
const LONGEST_TEXT = 1_000_000;
/** The same for lines that double a script. */
const MOST_CALLS = 20_000;

/** Where a command stands: what reaches its input, and where its output goes. */
type Surroundings = Pick<Call, 'input' | 'fedBy' | 'writes'> & { depth: number };

/** Finds every program that a command line would run, without running any. It follows no branch: all count. */
export class Reading {
  readonly calls: Call[] = [];
  /** Why some of it could not be read. */
  problem: string | undefined;
  readonly #variables = new Map<string, string>();
  readonly #files = new Map<string, string>();

  constructor(source: string) {
    try {
      this.#visit(parse(this.#bounded(source)), { fedBy: [], writes: [], depth: 0 });
    } catch (error) {
      // A range error is the stack running out.
      this.problem ??= error instanceof RangeError ? 'it is nested too deeply' : 'the parser failed';
    }
  }

  /** The content of a file that the command line itself writes. */
  readonly textOf = (path: string): string | undefined => this.#files.get(path.replace(/^\.\//, ''));

  /** Returns what the node prints, as far as that can be told. */
  #visit(node: SyntaxNode, around: Surroundings): string | undefined {
    if (node.type === 'Command') return this.#command(node, around);
    if (node.type === 'Script') this.problem ??= node.errors?.[0]?.message;
    if (node.type === 'Redirected') {
      const first = this.calls.length;
      const redirected = this.#redirected(node.redirects, around);
      return this.#visit(node.command, { ...redirected, fedBy: withListings(around.fedBy, this.calls.slice(first)) });
    }
    if (node.type === 'Pipeline') {
      let { input, fedBy } = around;
      for (const command of node.commands) {
        const first = this.calls.length;
        input = this.#visit(command, { ...around, input, fedBy });
        fedBy = withListings(fedBy, this.calls.slice(first));
      }
      return input;
    }
    const printed: string[] = [];
    forEachChild(node, (child) => printed.push(this.#visit(child, around) ?? ''));
    return this.#bounded(printed.filter(Boolean).join('\n')) || undefined;
  }

  #command({ name, prefix, args, redirects }: Command, outside: Surroundings): string | undefined {
    const first = this.calls.length;
    for (const each of prefix) if (each.type === 'Assignment') this.#words(each, outside);
    const words = (name ? [name, ...args] : []).flatMap((word) => this.#words(word, outside));
    const redirected = this.#redirected(redirects, outside);
    const around = { ...redirected, fedBy: withListings(outside.fedBy, this.calls.slice(first)) };
    const printed = this.#run(words, around);
    if (printed) for (const path of around.writes) this.#files.set(path.replace(/^\.\//, ''), printed);
    return around.writes.length > outside.writes.length ? undefined : printed;
  }

  #run([path = '', ...args]: string[], { depth, ...around }: Surroundings): string | undefined {
    if (this.#isTooDeep(depth)) return undefined;
    const call = { program: programName(path), args, ...around };
    this.calls.push(call);
    const script = path.includes('/') && this.textOf(path);
    const inside = { ...around, depth: depth + 1 };
    if (FINDERS.test(call.program)) inside.fedBy = withListings(around.fedBy, [call]);
    const isShellScript = script && !/^#!(?!.*sh\b)/.test(script);
    for (const inner of isShellScript ? [{ script }] : innerOf(call, this.textOf)) {
      if ('words' in inner) this.#run(inner.words, inside);
      else this.#visit(parse(inner.script), { ...inside, input: inner.script === call.input ? undefined : call.input });
    }
    return this.#printedBy(call);
  }

  #printedBy({ program, args, input }: Call): string | undefined {
    const operands = args.filter((arg) => !/^-\w*$/.test(arg));
    switch (program) {
      case 'echo':
        return args
          .join(' ')
          .replace(/^(?:-[neE]+ )+/, '')
          .replaceAll('\\n', '\n');
      case 'printf': {
        const [format = '', ...values] = operands;
        return [format.replace(/%[sb]/g, () => values.shift() ?? ''), ...values].join('\n').replaceAll('\\n', '\n');
      }
      case 'cat':
        return operands.length > 0 ? operands.map(this.textOf).join('\n').trim() : input;
      case 'tee':
        if (input) for (const path of operands) this.#files.set(path, input);
        return input;
      case 'which':
      case 'command':
        return operands[0];
      default:
        return undefined;
    }
  }

  #redirected(redirects: readonly Redirection[], outside: Surroundings): Surroundings {
    const around = { ...outside, writes: [...outside.writes] };
    for (const each of redirects) {
      if (each.type === 'HereDoc') {
        around.input = each.body.parts ? this.#joined(each.body.parts, outside) : each.body.text;
        continue;
      }
      const target = each.target ? this.#words(each.target, outside).join(' ') : '';
      if (each.type === 'HereString') around.input = target;
      else if (each.operator === '<') around.input = this.textOf(target);
      else if (!/^(?:\d+|-)$/.test(target)) around.writes.push(target);
    }
    return around;
  }

  /** A word as the program gets it: with what is known put in, and then split if it had no quotes. */
  #words(word: CommandArgument, around: Surroundings): string[] {
    if (word.type === 'Assignment') {
      const parts = word.value.type === 'Word' ? [word.value] : word.value.elements;
      const value = this.#bounded(parts.flatMap((part) => this.#words(part, around)).join(' '));
      this.#variables.set(word.name, value);
      return [`${word.name}=${value}`];
    }
    if (!word.parts) return [word.value];
    const value = this.#joined(word.parts, around);
    const [only, ...others] = word.parts;
    const isSplit = /\[@\]\}"$/.test(word.text) || (others.length === 0 && only?.type.endsWith('Expansion'));
    return isSplit && value !== word.value ? value.split(/\s+/).filter(Boolean) : [value];
  }

  #joined(parts: readonly WordPart[], around: Surroundings): string {
    return this.#bounded(parts.map((part) => this.#value(part, around)).join(''));
  }

  /** What cannot be known stays as it was written. */
  #value(part: WordPart, around: Surroundings): string {
    const { depth } = around;
    const apart = { fedBy: [], writes: [], depth: depth + 1 };
    if ('value' in part) return part.value;
    if (part.type === 'DoubleQuoted' || part.type === 'LocaleString') return this.#joined(part.parts, around);
    if (this.#isTooDeep(depth)) return '';
    const printed = this.#visit(part, apart);
    if (part.type === 'CommandExpansion') return printed ?? part.text;
    if (part.type === 'ProcessSubstitution' && printed) this.#files.set(part.text, printed);
    return this.#variables.get(part.text.replace(/^\$\{?(\w+)(?:\[[@*]\])?\}?$/, '$1')) ?? part.text;
  }

  #isTooDeep(depth: number): boolean {
    if (depth <= DEEPEST && this.calls.length <= MOST_CALLS) return false;
    this.problem ??= 'it is nested too deeply';
    return true;
  }

  #bounded(text: string): string {
    if (text.length <= LONGEST_TEXT) return text;
    this.problem ??= 'it is longer than a million characters';
    return '';
  }
}
