import { join } from 'node:path';
import { dayOf } from './files/fields.ts';
import { withKnowledgeLock } from './files/lock.ts';
import { Names } from './files/names.ts';
import { Shelf, type ShelfOptions } from './files/shelf.ts';

export const SCOPES = ['personal', 'team', 'global'] as const;
export type Scope = (typeof SCOPES)[number];
export type PlanScope = Exclude<Scope, 'global'>;

export interface LibraryOptions {
  /** For what belongs to the user in every project: global entries, catalogues and the lock. */
  home: string;
  /** For what belongs to the user in this project. It lies outside the checkout. */
  projectDir: string;
  /** The checkout's root, whose `.carryon` folder holds what the team shares. */
  worktree: string;
  /** Replaces the secrets in a text. `shared` says that other people wrote it, or will read it. */
  mask(text: string, shared: boolean): string;
  /** The values that `mask` knows by now, in the same list until there are more. File names are searched for them. */
  secrets?(): readonly string[];
  author?: string;
  /** A folder with the user's own `note.md`, `doc.md` and `adr.md`. */
  templates?: string;
  now?(): Date;
}

/** Where one worktree's entries and plans are kept. Opening it reads and makes nothing. */
export class Library {
  readonly entries: Record<Scope, Shelf>;
  readonly plans: Record<PlanScope, Shelf>;
  /** The team's come first. */
  readonly templates: Shelf[];
  /** Earlier versions of what a model has rewritten. */
  readonly versions: Shelf;
  readonly #names: Names;

  constructor(readonly options: LibraryOptions) {
    const { home, projectDir, templates, secrets = () => [] } = options;
    this.#names = new Names((text) => options.mask(text, false), secrets);
    const own = (name: string, base: string) => this.#shelf({ name, base });
    this.entries = {
      personal: own('personal', join(projectDir, 'knowledge')),
      team: this.inCheckout('team', '.carryon/knowledge'),
      global: own('global', join(home, 'knowledge')),
    };
    this.plans = {
      personal: own('personal-plans', join(projectDir, 'plans')),
      team: this.inCheckout('team-plans', '.carryon/plans'),
    };
    this.templates = [
      this.inCheckout('templates', '.carryon/templates'),
      ...(templates ? [own('templates', templates)] : []),
    ];
    this.versions = own('versions', join(projectDir, 'versions'));
  }

  inCheckout(name: string, folder: string): Shelf {
    return this.#shelf({ name, base: this.options.worktree, folder, shared: true });
  }

  #shelf(place: Omit<ShelfOptions, 'mask' | 'shown'>): Shelf {
    return new Shelf({
      ...place,
      mask: (text) => this.#names.inLinks(this.options.mask(text, place.shared ?? false)),
      shown: (file, text) => this.#names.shown(file, text),
    });
  }

  /** All that search covers. */
  get shelves(): Shelf[] {
    return [...Object.values(this.entries), ...Object.values(this.plans)];
  }

  now(): Date {
    return this.options.now?.() ?? new Date();
  }

  today(): string {
    return dayOf(this.now());
  }

  /** @internal An entry's name, with any secret that it spells hidden. */
  shownName(name: string): string {
    return this.#names.shown(name);
  }

  /** Every write happens in here, so that names and numbers are given out once. It is not re-entrant. */
  writing<T>(work: () => T): Promise<T> {
    return withKnowledgeLock(this.options.home, work);
  }
}
