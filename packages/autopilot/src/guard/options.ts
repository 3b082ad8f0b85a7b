/** A program's arguments, read as getopt reads them. */
export class Options {
  readonly operands: string[] = [];
  readonly #given: { name: string; value?: string }[] = [];

  /**
   * `valued` lists the options that take a value, such as `-o --output`. With `untilOperand`, everything from the first
   * operand on is an operand, as for a program that runs another.
   */
  constructor(args: readonly string[], valued = '', untilOperand = false) {
    const takesValue = new Set(valued.split(' '));
    // Reversed, since taking from the front of a long list is slow.
    const rest = args.toReversed();
    for (let arg = rest.pop(); arg !== undefined; arg = rest.pop()) {
      if (arg === '--') break;
      if (arg.startsWith('--')) {
        const [name = '', value] = arg.split(/=(.*)/s);
        this.#given.push({ name, value: value ?? (takesValue.has(name) ? rest.pop() : undefined) });
      } else if (/^-./.test(arg)) {
        for (let at = 1; at < arg.length; at++) {
          const name = `-${arg[at]}`;
          this.#given.push({ name, value: takesValue.has(name) ? arg.slice(at + 1) || rest.pop() : undefined });
          if (takesValue.has(name)) break;
        }
      } else {
        this.operands.push(arg);
        if (untilOperand) break;
      }
    }
    this.operands = this.operands.concat(rest.reverse());
  }

  /** Whether any of these was given. A long option may have been shortened, as GNU tools and git allow. */
  has(...names: string[]): boolean {
    return this.#given.some((given) =>
      names.some((name) => name === given.name || (given.name.length > 2 && name.startsWith(given.name))),
    );
  }

  values(...names: string[]): string[] {
    return this.#given.flatMap(({ name, value }) => (names.includes(name) && value !== undefined ? value : []));
  }
}
