import { codeAt } from './code-at.ts';

const SLOTS = 2048;
const LONGEST = 65_536;

/**
 * Recent texts that held no secret. Keys, ids and paths recur in any stream of records, and a transcript holds most
 * tool results twice. A text's slot comes from a few of its characters, so a miss costs next to nothing.
 */
export class CleanTexts {
  readonly #slots: string[] = new Array(SLOTS).fill('');

  slotOf(text: string): number {
    const { length } = text;
    if (length === 0) return 0;
    const sample = codeAt(text, length >> 2) * 961 + codeAt(text, length >> 1) * 31 + codeAt(text, length - 1);
    return (length * 131 + sample) & (SLOTS - 1);
  }

  holds(slot: number, text: string): boolean {
    return this.#slots[slot] === text;
  }

  put(slot: number, text: string): void {
    if (text.length <= LONGEST) this.#slots[slot] = text;
  }
}
