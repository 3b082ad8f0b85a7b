import { posix } from 'node:path';
import {
  addEntry,
  createPlan,
  type Entry,
  editPage,
  filed,
  type ImportedEntry,
  type ImportedPlan,
  type Library,
  linkTo,
  listEntries,
  listPlans,
  logPlan,
  type PlanScope,
  splitPage,
} from '@carryon/memory/internal/knowledge';
import { inert } from '../../../secrets/inert.ts';

/** Puts another tool's entries and plans in one project's library. */
export class PageImport {
  /** By their `source` fields, which also show what a teammate has imported. */
  readonly #entries: Map<string | undefined, Entry>;
  readonly #plans: Set<string | undefined>;
  readonly #added: { entry: Entry; links: ImportedEntry['links'] }[] = [];

  constructor(
    readonly library: Library,
    readonly scope: PlanScope,
    private readonly tool: string,
  ) {
    this.#entries = new Map(listEntries(library).entries.map((entry) => [entry.source, entry]));
    this.#plans = new Set(listPlans(library).plans.map(({ source }) => source));
  }

  has({ source }: { source: string }): boolean {
    return this.#entries.has(this.#sourceOf(source)) || this.#plans.has(this.#sourceOf(source));
  }

  async addEntry({ origin, links, ...item }: ImportedEntry): Promise<void> {
    const source = this.#sourceOf(item.source);
    const scope = 'global' in origin ? 'global' : item.isPrivate ? 'personal' : this.scope;
    const { entry } = await addEntry(this.library, scope, { ...inert(item.entry), source });
    this.#entries.set(source, entry);
    this.#added.push({ entry, links });
  }

  async addPlan({ source, plan, reasoning }: ImportedPlan): Promise<void> {
    const { id } = await createPlan(this.library, this.scope, { ...inert(plan), source: this.#sourceOf(source) });
    await this.library.writing(() => {
      for (const { at, text } of inert(reasoning)) logPlan(this.library, id, 'reasoning', text, new Date(at));
    });
  }

  /** Points the new entries' links at the names that their targets were given. It leaves their dates alone. */
  async link(): Promise<void> {
    for (const { entry, links = [] } of this.#added) {
      const targets = links.flatMap((link) => {
        const to = this.#entries.get(this.#sourceOf(link.source));
        return to ? { ...link, to } : [];
      });
      if (targets.length === 0) continue;
      const named = (isSuccessor: boolean) =>
        targets.flatMap((link) => (Boolean(link.isSuccessor) === isSuccessor ? linkTo(link.to, entry) : []));
      const fields = { see: [...new Set(named(false))], supersededBy: named(true)[0] };
      const hrefOf = (to: Entry) =>
        to.scope === entry.scope ? posix.relative(posix.dirname(entry.name), `${to.name}.md`) : to.id;
      const relinked = (body: string) =>
        targets.reduce((text, { href, to }) => text.replaceAll(`](${href})`, () => `](${hrefOf(to)})`), body);
      const { shelf, file } = filed(this.library, entry);
      await this.library.writing(() =>
        shelf.update(file, (text = '') => editPage(text, entry.path, { fields, body: relinked(splitPage(text).body) })),
      );
    }
  }

  #sourceOf(source: string): string {
    return `${this.tool}: ${source}`;
  }
}
