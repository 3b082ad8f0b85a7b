import { codeAt } from './code-at.ts';

const SLOTS = 2048;
const LONGEST = 65_536;

/**
 * Recent texts that held no secret. Keys, ids and paths recur in any stream of records, and a transcript holds most
 * tool results twice. A text's slot comes from a few of its characters, so a miss costs next to nothing.
 */
export class CleanTexts {
  readonly #slots: string[] = new Array(SLOTS).fill('');

  has(text: string): boolean {
    return text === '' || this.#slots[slotOf(text)] === text;
  }

  add(text: string): void {
    if (text !== '' && text.length <= LONGEST) this.#slots[slotOf(text)] = text;
  }
}

function slotOf(text: string): number {
  const { length } = text;
  return (length * 131 + codeAt(text, 0) * 31 + codeAt(text, length >> 1) * 17 + codeAt(text, length - 1)) % SLOTS;
}
