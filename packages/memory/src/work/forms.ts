import type { Invocation } from '@carryon/core/internal';

const ID = /\b\d{2,}\b/g;

/** A program and the operands before its first flag, without the numbers among them. */
export function leadOf({ argv }: Invocation): string {
  const flag = argv.findIndex((word) => word.startsWith('-'));
  return argv
    .slice(0, flag < 0 ? undefined : flag)
    .join(' ')
    .replace(ID, '#');
}

/** Whether a command is about a numbered thing on a server, such as a pull request, and so is never twice the same. */
export const hasId = (invocation: Invocation) => /^(?:gh|glab|curl|wget|http) .*#/.test(leadOf(invocation));

/** Whether two commands are the same, but for which numbered thing they are about and what they do with it. */
export function isSameCommand(a: Invocation, b: Invocation): boolean {
  const flags = ({ argv }: Invocation) =>
    leadOf(a).includes('/') ? '' : argv.filter((word) => word.startsWith('-')).join();
  return hasId(a) ? leadOf(a) === leadOf(b) && flags(a) === flags(b) : a.text === b.text && a.folder === b.folder;
}

/** Whether `next` asks for the same things as `failed` in another order: an address that was put right. */
export function isRespelling(next: Invocation, failed: Invocation): boolean {
  const [now = [], then = []] = [next, failed].map(
    (each) =>
      leadOf(each)
        .replace(/\?\S*/, '')
        .match(/[\p{L}_-]+/gu) ?? [],
  );
  return hasId(failed) && !isSameCommand(next, failed) && now.toSorted().join() === then.toSorted().join();
}
