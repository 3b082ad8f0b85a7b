import type { KnownSetting } from '../detect/known-settings.ts';
import type { Line } from '../detect/lines.ts';
import type { SecretFile } from '../files/patterns.ts';
import { type Found, findInSecretFile } from '../files/secret-values.ts';
import { KnownSecrets } from '../known-secrets.ts';
import { learnFromSecrets, secretsInFile } from '../learn.ts';
import type { Masked, Secret } from '../render.ts';
import type { Wanted } from '../restore/marked.ts';
import {
  createInnerShield,
  type InnerShield,
  type MaskedFile,
  type MaskedJson,
  type ShieldSettings,
} from '../shield.ts';
import type { Format } from '../spelling/format.ts';
import type { Keeper, KeptSecret } from './types.ts';

/** A shield that remembers: what it masks can be restored, and a distinctive value found once is masked everywhere. */
export class Masker {
  #shield: InnerShield | undefined;
  #kept: readonly KeptSecret[] = [];
  readonly #byPlaceholder = new Map<string, KeptSecret>();
  readonly #known: KnownSecrets;
  readonly #allowed: Set<string>;

  constructor(
    private readonly settings: ShieldSettings,
    private readonly keeper: Keeper,
  ) {
    this.#known = new KnownSecrets(settings);
    this.#allowed = new Set(settings.allow);
  }

  /** Takes in what other processes have kept since the last time. */
  sync(): this {
    const kept = this.keeper.list();
    if (kept === this.#kept) return this;
    const fresh = kept.filter((secret) => this.#byPlaceholder.get(secret.placeholder) !== secret);
    for (const secret of fresh) this.#byPlaceholder.set(secret.placeholder, secret);
    this.#learn(fresh);
    this.#kept = kept;
    return this;
  }

  /** Every value that is masked wherever it appears. */
  knownValues(): string[] {
    return this.#known.values();
  }

  /** Every value that is masked after its name. */
  knownSettings(): KnownSetting[] {
    return this.#known.settings();
  }

  /** Undefined if the placeholder is unknown, or stands for more than one value. */
  secretBehind(placeholder: string): Wanted | undefined {
    const written = this.keeper.get(placeholder);
    if (written === undefined) return undefined;
    return { written, readings: this.sync().#byPlaceholder.get(placeholder)?.readings ?? [written] };
  }

  mask<T>(value: T, source: string, format?: Format): MaskedJson<T> {
    return this.#keep(() => this.#current().maskJson(value, format), source);
  }

  maskFile(path: string, content: string): MaskedFile {
    return this.#keep(() => this.#current().maskFile(path, content), path);
  }

  /** What would be masked in some lines of a text, if they were a secret file's. */
  findIn(file: SecretFile, text: string, lines: readonly Line[]): Found[] {
    return findInSecretFile(file, text, lines, this.#current().scan);
  }

  maskFound(text: string, found: readonly Found[], source: string, format: Format): Masked {
    return this.#keep(() => this.#current().maskFound(text, found, format), source);
  }

  /** Keeps what a whole secret file teaches, so that it outlasts a change to the file. */
  learnFile(path: string, content: string): void {
    const teaches = (secret: Secret) => Object.values(learnFromSecrets([secret])).some(({ length }) => length > 0);
    // What is known already must not settle how the file's own escapes are read.
    const shield = createInnerShield({ ...this.settings, allow: [...this.#allowed] }, new KnownSecrets({}));
    const secrets = secretsInFile(path, content, shield).filter(teaches);
    this.#learn(secrets);
    if (secrets.length > 0) this.keeper.add(secrets, path);
  }

  /** Lets through, from now on, what would be masked in `value`, unless it is also a secret of the project's own. */
  allowWithin(value: unknown): void {
    for (const secret of this.#current().maskJson(value).secrets) {
      if (this.settings.knownValues?.some((known) => known.includes(secret.value) || secret.value.includes(known)))
        continue;
      this.#allowed.add(secret.value);
      this.#shield = undefined;
    }
  }

  #keep<Result extends MaskedJson<unknown> | Masked | MaskedFile>(mask: () => Result, source: string): Result {
    const secretsOf = (result: Result): readonly Secret[] => ('secrets' in result ? result.secrets : []);
    const first = mask();
    // The same text may also hold a value that has just been learned, where nothing gives it away.
    const result = this.#learn(secretsOf(first)) ? mask() : first;
    // The first findings go first, as they tell best which rule found a value.
    const secrets = result === first ? secretsOf(first) : [...secretsOf(first), ...secretsOf(result)];
    if (secrets.length > 0) this.keeper.add(secrets, source);
    return result;
  }

  #learn(secrets: readonly KeptSecret[]): boolean {
    const isAllowed = ({ value, placeholder }: KeptSecret) =>
      this.#allowed.has(value) || this.#allowed.has(placeholder);
    const hasLearned = this.#known.add(learnFromSecrets(secrets.filter((secret) => !isAllowed(secret))));
    if (hasLearned) this.#shield = undefined;
    return hasLearned;
  }

  #current(): InnerShield {
    this.#shield ??= createInnerShield({ ...this.settings, allow: [...this.#allowed] }, this.#known);
    return this.#shield;
  }
}
