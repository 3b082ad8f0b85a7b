import { Command } from '@commander-js/extra-typings';

const OPTION = /^--?(?:[^-\s][^\s=]*)?(?:=|$)/;

/** A command whose argument is often pasted. What begins with a dash but can be no option, as `--- FAIL: x`, is text. */
export class TakingPastedText extends Command {
  override parseOptions(args: string[]) {
    const { operands, unknown } = super.parseOptions(args);
    const isText = !unknown.some((arg) => OPTION.test(arg));
    return isText ? { operands: [...operands, ...unknown], unknown: [] } : { operands, unknown };
  }

  override showHelpAfterError(hint: string) {
    return super.showHelpAfterError(`${hint} To look for an option, put it after --, as in: ${this.name()} -- --force`);
  }
}
