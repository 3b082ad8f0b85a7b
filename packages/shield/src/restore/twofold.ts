import { PLACEHOLDER_SHAPE, Refusal, type WantedSecrets } from './marked.ts';

interface Occurrence {
  readonly placeholder: string;
  /** What stands before it on its line. */
  readonly lead: string;
  readonly at: number;
}

function occurrencesIn(text: string): Occurrence[] {
  return [...text.matchAll(PLACEHOLDER_SHAPE)].map(({ 0: placeholder, index: at }) => ({
    placeholder,
    at,
    lead: text.slice(text.lastIndexOf('\n', at) + 1, at),
  }));
}

/** The secrets that a file holds both as values and, as mere text, as their placeholders. The agent sees the two alike. */
export class Twofold {
  readonly secrets: WantedSecrets;
  /** The file as the agent saw it, as far as these secrets go. */
  readonly view: string;
  /** The offsets in the view at which the file itself has a placeholder. */
  readonly #textOffsets: ReadonlySet<number>;

  constructor(text: string, wanted: WantedSecrets) {
    this.secrets = new Map([...wanted].filter(([each, { written }]) => text.includes(each) && text.includes(written)));
    const withValuesAs = (standIn: (placeholder: string) => string) =>
      [...this.secrets].reduce((view, [each, { written }]) => view.replaceAll(written, standIn(each)), text);
    this.view = withValuesAs((each) => each);
    this.#textOffsets = new Set(occurrencesIn(withValuesAs((each) => ' '.repeat(each.length))).map(({ at }) => at));
  }

  /**
   * Whether the placeholder at an offset in the file's next version is mere text. It takes after its counterpart in
   * the present one: that which follows the same words, or else has the same rank.
   * @throws {Refusal} if it has none
   */
  isText(placeholder: string, version: string, offset: number): boolean {
    if (!this.secrets.has(placeholder)) return false;
    const [present, next] = [occurrencesIn(this.view), occurrencesIn(version)];
    const lead = next.find(({ at }) => at === offset)?.lead;
    const isSame = (other: Occurrence) => other.placeholder === placeholder;
    for (const matches of [(other: Occurrence) => isSame(other) && other.lead === lead, isSame]) {
      const [were, are] = [present.filter(matches), next.filter(matches)];
      const rank = are.findIndex(({ at }) => at === offset);
      const counterparts = were.length === are.length ? were.slice(rank, rank + 1) : were;
      const [verdict, rival] = new Set(counterparts.map(({ at }) => this.#textOffsets.has(at)));
      if (verdict !== undefined && rival === undefined) return verdict;
    }
    throw new Refusal(
      `this file holds ${placeholder} both as text and as its real value, and it is not clear which is meant. Edit around it.`,
    );
  }
}
