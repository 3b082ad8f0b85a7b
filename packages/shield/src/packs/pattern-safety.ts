import { type AST, RegExpParser } from '@eslint-community/regexpp';

/** The most steps that a pattern may take at one offset of a text before it fails there. */
const MAX_STEPS = 20_000;

/** ASCII, and one character each for the spaces and the letters beyond it. */
const SAMPLE = [...Array.from({ length: 128 }, (_, code) => String.fromCharCode(code)), '\u00a0', 'é'];

type Characters = ReadonlySet<string>;
const NOTHING: Characters = new Set();
const union = (...sets: Characters[]): Characters => new Set(sets.flatMap((set) => [...set]));
const overlap = (a: Characters, b: Characters) => [...a].some((character) => b.has(character));

/** What comes after a part of the pattern. */
interface Rest {
  /** The characters that it can start with. */
  readonly first: Characters;
  /** An upper bound on the steps that it takes. */
  readonly steps: number;
  readonly canFail: boolean;
}

const END: Rest = { first: NOTHING, steps: 1, canFail: false };

class Unsafe extends Error {}

/**
 * Why a pattern cannot be run on any text in linear time, or `undefined` if it can. The check is conservative: it
 * bounds the work of a failing attempt from above, and a successful attempt consumes what it has read.
 */
export function patternProblem(pattern: string, ignoreCase: boolean): string | undefined {
  try {
    const { alternatives } = new RegExpParser({ ecmaVersion: 2023 }).parsePattern(pattern);
    const { steps } = new Analysis(ignoreCase).ofAlternatives(alternatives, END);
    if (steps > MAX_STEPS) return 'could backtrack too much; narrow its repeats, or keep neighbours from overlapping';
    return new RegExp(pattern).test('') ? 'matches the empty text' : undefined;
  } catch (error) {
    if (error instanceof Unsafe) return error.message;
    if (error instanceof SyntaxError) return `is not a regular expression: ${error.message.split(': ').at(-1)}`;
    throw error;
  }
}

const ancestorsOf = ({ parent }: AST.Node): AST.Node[] => (parent ? [parent, ...ancestorsOf(parent)] : []);

class Analysis {
  readonly #flags: string;
  readonly #characters = new Map<string, Characters>();
  #visits = 0;

  constructor(ignoreCase: boolean) {
    this.#flags = ignoreCase ? 'i' : '';
  }

  ofAlternatives(alternatives: readonly AST.Alternative[], rest: Rest): Rest {
    const branches = alternatives.map(({ elements }) =>
      elements.reduceRight((after, element) => this.#ofElement(element, after), rest),
    );
    const first = union(...branches.map((branch) => branch.first));
    const steps = branches.map((branch) => branch.steps);
    const isExclusive = first.size === branches.reduce((sum, branch) => sum + branch.first.size, 0);
    return {
      first,
      steps: isExclusive ? Math.max(...steps) + steps.length : steps.reduce((sum, each) => sum + each),
      canFail: branches.every((branch) => branch.canFail),
    };
  }

  #ofElement(element: AST.Element, rest: Rest): Rest {
    switch (element.type) {
      case 'Group':
      case 'CapturingGroup':
        return this.ofAlternatives(element.alternatives, rest);
      case 'Quantifier':
        return this.#ofRepeat(element, rest);
      case 'Backreference':
        throw new Unsafe(`uses the back-reference ${element.raw}, whose cost has no bound`);
      case 'Assertion': {
        // A look-around consumes nothing, so even when it succeeds its work is repeated at the next offset.
        const inner = 'alternatives' in element && this.ofAlternatives(element.alternatives, { ...END, canFail: true });
        const isAmbiguous = element.kind === 'lookbehind' && /[*+?{].*[*+?{]/.test(element.raw.slice(4));
        const steps = inner ? inner.steps ** (isAmbiguous ? 3 : 1) : 1;
        return { first: rest.first, steps: steps + rest.steps, canFail: true };
      }
      default:
        return { first: this.#charactersOf(element), steps: rest.steps + 1, canFail: true };
    }
  }

  #ofRepeat(repeat: AST.Quantifier, rest: Rest): Rest {
    const { element, min, max, raw } = repeat;
    const isSingle = element.type.startsWith('Character');
    if (max === Number.POSITIVE_INFINITY) {
      if (!isSingle) throw new Unsafe(`could backtrack without bound at ${raw}; give the repeat a limit, as in {1,8}`);
      if (rest.canFail && !this.#isFenced(repeat, rest)) {
        throw new Unsafe(`could backtrack without bound at ${raw}; give the repeat a limit, as in {1,200}`);
      }
    }
    if (isSingle) {
      const characters = this.#charactersOf(element);
      const longest = max === Number.POSITIVE_INFINITY ? min : max;
      const attempts = rest.canFail && overlap(characters, rest.first) ? longest - min + 1 : 1;
      return {
        first: min === 0 ? union(characters, rest.first) : characters,
        steps: 2 * longest + attempts * rest.steps,
        canFail: min > 0 || rest.canFail,
      };
    }
    let after = rest;
    for (let count = max; count > 0; count--) {
      const taken = this.#ofElement(element, after);
      const skipped = overlap(taken.first, rest.first) ? rest.steps : 1;
      const steps = count > min ? taken.steps + skipped : taken.steps + 1;
      after =
        count > min ? { first: union(taken.first, rest.first), steps, canFail: rest.canFail } : { ...taken, steps };
      if (steps > MAX_STEPS || ++this.#visits > MAX_STEPS) throw new Unsafe(`could backtrack too much at ${raw}`);
    }
    return after;
  }

  /**
   * Whether an unlimited repeat is still read only a few times over. That holds when every match starts with a
   * literal character that the repeat cannot take, and what follows cannot be taken by it either: each stretch
   * then belongs to one attempt, and can be given back in only one way.
   */
  #isFenced(repeat: AST.Quantifier, rest: Rest): boolean {
    const ancestors = ancestorsOf(repeat);
    const isRetried = ancestors.some(
      (each) => each.type === 'Assertion' || (each.type === 'Quantifier' && each.max > 1),
    );
    const node = ancestors.at(-2);
    if (isRetried || node?.type !== 'Alternative') return false;
    const characters = this.#charactersOf(repeat.element);
    const leading = node.elements.filter(({ raw }) => raw !== '\\b');
    const literalCount = leading.findIndex(({ type }) => type !== 'Character');
    const hasFence = leading
      .slice(0, literalCount)
      .some((literal) => !overlap(this.#charactersOf(literal), characters));
    return hasFence && !overlap(characters, rest.first);
  }

  /** Anything that may reach beyond ASCII is taken to overlap with all else that does. */
  #charactersOf({ raw }: AST.Element): Characters {
    let characters = this.#characters.get(raw);
    if (!characters) {
      const pattern = new RegExp(raw, this.#flags);
      const isBeyondAscii = /[^ -~]|\\[uxsSWD0-7]|^\[\^/.test(raw);
      characters = new Set(SAMPLE.filter((each) => pattern.test(each) || (isBeyondAscii && each === 'é')));
      this.#characters.set(raw, characters);
    }
    return characters;
  }
}
