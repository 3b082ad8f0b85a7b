import { CarryonError, describeError } from '@carryon/core';
import { rules as builtIn } from '@carryon/shield';
import type { AuditedSecret } from '../features/shield/audit.ts';
import { maskBytes } from '../features/shield/mask-bytes.ts';
import {
  listPlaceholders,
  listSecrets,
  type MaskedSecret,
  type Placeholder,
  wholeSecrets,
} from '../features/shield/placeholders.ts';
import { type FileFinding, filesToScan, scanFiles, scanText } from '../features/shield/scan.ts';
import { type ShieldTrial, tryShield } from '../features/shield/trial.ts';
import { type Allowances, updateAllowances } from '../secrets/allowances.ts';
import type { ProjectShield } from '../secrets/project-shield.ts';
import { decodeText } from '../system/files.ts';
import type { Context } from './context.ts';

export interface ShieldRule {
  id: string;
  format: string;
  /** It comes from a rule pack. */
  custom: boolean;
  enabled: boolean;
}

export interface Scanned {
  findings: FileFinding[];
  /** The files that cannot be read, or are over 16 MB. */
  unread: string[];
  /** Those in which only stretches of text were scanned. */
  notText: string[];
}

/** This project's shield. It works on without any of its settings that is broken, and reports that as a problem. */
export class ShieldApi {
  /** @internal */
  constructor(private readonly context: Context) {}

  /** A text, or any JSON value, with placeholders in place of its secrets. The vault keeps what they stand for. */
  async mask<T>(value: T, source = 'carryon shield mask'): Promise<T> {
    const shield = await this.#shield();
    shield.keepFileSecrets();
    return shield.mask(source)(value);
  }

  /** The same for what is only to be shown: the vault is left as it is, so a new placeholder stands for nothing. */
  async conceal<T>(value: T): Promise<T> {
    return (await this.context.shield()).withoutKeeping().mask()(value);
  }

  /** The same for the bytes of a file or a pipe, of which all the others stay as they are. */
  async maskBytes(bytes: Buffer, source = 'carryon shield mask'): Promise<Uint8Array> {
    return maskBytes(await this.#shield(), bytes, source);
  }

  /** Where secrets are in files and folders, and in `input`, which is named `stdin`. It never says what they are. */
  async scan(paths: string[], input?: Buffer): Promise<Scanned> {
    const shield = await this.#shield();
    const found = scanFiles(shield, await filesToScan(paths.map((path) => this.context.path(path))));
    const text = input ? decodeText(input) : '';
    found.findings.unshift(...scanText(shield, 'stdin', text));
    if (text.includes('\0')) found.notText.unshift('stdin');
    return found;
  }

  /** The rules that apply here, custom ones first. A broken setting is a failure. */
  async rules(): Promise<ShieldRule[]> {
    const { rules: custom = [], disabledRules = [] } = (await this.#shield(true)).policy;
    return [
      ...custom.map(({ id }) => ({ id, format: 'from a rule pack', custom: true })),
      ...builtIn.map(({ id, format }) => ({ id, format, custom: false })),
    ].map((rule) => ({ ...rule, enabled: !disabledRules.includes(rule.id) }));
  }

  /** What has been masked in this project, by which rule and where first. It holds no value. */
  async placeholders(): Promise<Placeholder[]> {
    return listPlaceholders(this.context.resources.shields, await this.#shield());
  }

  /** The same by secret: the lines of a private key are one. What has turned out to be harmless is left out. */
  async secrets(): Promise<MaskedSecret[]> {
    return listSecrets(this.context.resources.shields, await this.#shield());
  }

  /** Has each project searched for new secret files when it is next masked for. A program that runs long needs that. */
  async refresh(): Promise<void> {
    this.context.resources.shields.searchAgain();
  }

  /** Tries it with the user's own key, rules and allowances. */
  async trial(): Promise<ShieldTrial> {
    return tryShield(await this.context.shield(), this.context.cwd, this.context.resources.env);
  }

  /** How many secrets the vault keeps, in all projects. */
  async count(): Promise<number> {
    const { vault } = this.context.resources.shields;
    return vault instanceof Error ? 0 : vault.projects().flatMap((id) => wholeSecrets(vault.list(id))).length;
  }

  /** The secrets that sit in these transcripts or folders, or in all that the harnesses keep. They should be rotated. */
  async audit(paths: string[] = []): Promise<{ files: number; secrets: AuditedSecret[]; problems: string[] }> {
    const services = await this.context.services();
    const { findTranscripts } = await import('../archive/ingest.ts');
    const { auditTranscripts } = await import('../features/shield/audit.ts');
    const files = await findTranscripts(
      await services.loadReaders(),
      paths.map((path) => this.context.path(path)),
    );
    return { files: files.length, ...(await auditTranscripts(services, files)) };
  }

  /** Takes newly known secrets out of the archive, or does only what is `due` here. Gives how many items changed. */
  async scrub({ due = false } = {}): Promise<number> {
    const { scrub, scrubAll } = await import('../scrub/scrub.ts');
    return this.context.changing(async (services) =>
      due ? scrub(services, await this.context.placeIn(services), { isPolite: true }) : scrubAll(services),
    );
  }

  /** Stops masking a value in this project. False if the placeholder stands for nothing, and may now be plain text. */
  async allow(placeholder: string, { undo = false } = {}): Promise<boolean> {
    const shield = await this.#change(undo, ({ allow }) => ({
      allow: [...allow.filter((other) => other !== placeholder), ...(undo ? [] : [placeholder])],
    }));
    return shield.keeper.get(placeholder) !== undefined;
  }

  /** Lets the agent give one secret to one program, or to `mcp:NAME`, without the user being asked. */
  async grant(placeholder: string, program: string, { undo = false } = {}): Promise<void> {
    await this.#change(undo, ({ grants }, shield) => {
      if (!undo && shield.keeper.get(placeholder) === undefined) {
        const remedy = 'Run `carryon shield list` for those that do.';
        throw new CarryonError('id-unknown', `${placeholder} stands for nothing in this project.`, remedy);
      }
      const others = grants.filter((other) => other.placeholder !== placeholder || other.program !== program);
      return { grants: undo ? others : [...others, { placeholder, program }] };
    });
  }

  /** Honours this repository's .carryon/shieldignore, as it is now, and its `carryon:allow` comments. */
  async trust({ undo = false } = {}): Promise<void> {
    await this.#change(undo, (_, { setup }) => ({ trusted: undo ? undefined : setup.trustDigest }));
  }

  async #shield(isFailure = false): Promise<ProjectShield> {
    const shield = await this.context.shield();
    for (const problem of shield.problems) this.context.warn(describeError(problem), isFailure);
    return shield;
  }

  /** Only undoing an allowance is open to the agent, which must not unmask secrets by itself. */
  async #change(undo: boolean, edit: (present: Allowances, shield: ProjectShield) => Partial<Allowances>) {
    if (!undo && (await this.context.currentSession())) {
      const remedy = 'Ask the user to run this in a terminal of their own.';
      throw new CarryonError('not-from-a-session', 'The shield cannot be loosened from inside a session.', remedy);
    }
    const shield = await this.context.shield();
    updateAllowances(this.context.resources.home, shield.projects, (present) => ({
      ...present,
      ...edit(present, shield),
    }));
    return shield;
  }
}
