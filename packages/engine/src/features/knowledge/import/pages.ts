import { dirname, join, relative, sep } from 'node:path';
import {
  addEntry,
  createPlan,
  type Entry,
  editPage,
  filed,
  type ImportedEntry,
  type ImportedLink,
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

  async addPlan({ source, plan, reasoning, links = [] }: ImportedPlan): Promise<void> {
    // Every plan's folder is as deep as any other.
    const folder = join(this.library.plans[this.scope].root, 'plan');
    const relinked = (text: string) => this.#relinked(text, links, { scope: this.scope, folder });
    const { id } = await createPlan(this.library, this.scope, {
      ...inert({
        ...plan,
        revisions: plan.revisions.map(relinked),
        checklist: plan.checklist && relinked(plan.checklist),
        notes: plan.notes?.map((note) => ({ ...note, text: relinked(note.text) })),
      }),
      source: this.#sourceOf(source),
    });
    await this.library.writing(() => {
      for (const { at, text } of inert(reasoning)) logPlan(this.library, id, 'reasoning', text, new Date(at));
    });
  }

  /** Points the new entries' links at the names that their targets were given. It leaves their dates alone. */
  async link(): Promise<void> {
    for (const { entry, links = [] } of this.#added) {
      if (links.length === 0) continue;
      const named = (isSuccessor: boolean) =>
        links.flatMap((link) => {
          const to = 'source' in link && Boolean(link.isSuccessor) === isSuccessor && this.#entryAt(link.source);
          return to ? linkTo(to, entry) : [];
        });
      const see = [...new Set(named(false))];
      const fields = { see: see.length > 0 ? see : undefined, supersededBy: named(true)[0] };
      const from = { scope: entry.scope, folder: dirname(entry.path) };
      const { shelf, file } = filed(this.library, entry);
      await this.library.writing(() =>
        shelf.update(file, (text = '') =>
          editPage(text, entry.path, { fields, body: this.#relinked(splitPage(text).body, links, from) }),
        ),
      );
    }
  }

  /** Links as they work from a page's new folder. Only the team's pages are in the checkout, beside its files. */
  #relinked(text: string, links: ImportedLink[], { scope, folder }: { scope: Entry['scope']; folder: string }): string {
    const hrefOf = (link: ImportedLink) => {
      if ('file' in link) return hrefTo(scope === 'team' ? relative(folder, link.file) : link.file);
      const to = this.#entryAt(link.source);
      return to && (to.scope === scope ? hrefTo(relative(folder, to.path)) : to.id);
    };
    return text.replace(/(?<=\]\()[^)\s]+(?=\))/g, (href) => {
      const link = links.find((each) => each.href === href);
      const target = link && hrefOf(link);
      return target ? target + (/#.*/.exec(href)?.[0] ?? '') : href;
    });
  }

  #entryAt(source: string): Entry | undefined {
    return this.#entries.get(this.#sourceOf(source));
  }

  #sourceOf(source: string): string {
    return `${this.tool}: ${source}`;
  }
}

const hrefTo = (path: string) =>
  path.replaceAll(sep, '/').replace(/[ %()#]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
