import { isAbsolute, relative } from 'node:path';
import type { VaultEntry } from '@carryon/shield/vault';
import type { ProjectShield } from '../../secrets/project-shield.ts';
import type { Shields } from '../../secrets/shields.ts';

export interface Placeholder {
  placeholder: string;
  ruleId: string;
  /** Where its value was first seen. */
  source: string;
  firstSeen: string;
  allowed: boolean;
  /** The programs that may be given it without the user being asked. */
  grants: string[];
}

/** A secret as a person counts them. A private key is one, though each of its lines has a placeholder. */
export interface MaskedSecret extends Placeholder {
  /** The placeholders of its further lines. */
  further: string[];
}

/** PEM wraps at 64 columns, OpenSSH at 70 and MIME at 76. A key's last line is shorter. */
const FULL_LINE = /^[A-Za-z\d+/]{64}(?:[A-Za-z\d+/]{6}){0,2}$/;
const FIRST_LINE = /^(?:MII|MIG|MHcCAQ|MC4CAQ|b3BlbnNzaC1rZXk)/;
const CHECKSUM = /^=[A-Za-z\d+/]{4}$/;

/** A vault's entries, with the lines of each private key together. */
export function wholeSecrets(entries: readonly VaultEntry[]): [VaultEntry, ...VaultEntry[]][] {
  const secrets: [VaultEntry, ...VaultEntry[]][] = [];
  let key: VaultEntry[] = [];
  for (const entry of entries) {
    const { ruleId, value, source } = entry;
    const last = ruleId === 'private-key' ? key.at(-1) : undefined;
    const isNextLine = last && (CHECKSUM.test(value) || (FULL_LINE.test(last.value) && !FIRST_LINE.test(value)));
    if (isNextLine && last.source === source) key.push(entry);
    else {
      const secret: [VaultEntry] = [entry];
      secrets.push(secret);
      if (ruleId === 'private-key') key = secret;
    }
  }
  return secrets;
}

function entriesOf({ vault }: Shields, shield: ProjectShield): VaultEntry[] {
  if (vault instanceof Error) throw vault;
  return shield.projects.flatMap((project) => vault.list(project));
}

function describerFor(shield: ProjectShield): (entry: VaultEntry) => Placeholder {
  const { allow, grants } = shield.setup.allowances;
  const inspector = shield.inspector();
  const shortened = (source: string) => (isAbsolute(source) ? relative(shield.place.worktree, source) : source);
  return ({ placeholder, ruleId, source = '', firstSeen }) => ({
    placeholder,
    ruleId,
    source: inspector.mask(shortened(source)).text,
    firstSeen: new Date(firstSeen).toISOString(),
    allowed: allow.includes(placeholder),
    grants: grants.filter((grant) => grant.placeholder === placeholder).map(({ program }) => program),
  });
}

/** What has been masked in a project, by which rule and where first. It holds no value. */
export function listPlaceholders(shields: Shields, shield: ProjectShield): Placeholder[] {
  return entriesOf(shields, shield).map(describerFor(shield));
}

/** The same by secret, and without what has turned out to be none. */
export function listSecrets(shields: Shields, shield: ProjectShield): MaskedSecret[] {
  const describe = describerFor(shield);
  const harmless = new Set(shield.harmless().map(({ placeholder }) => placeholder));
  return wholeSecrets(entriesOf(shields, shield).filter(({ placeholder }) => !harmless.has(placeholder))).map(
    ([first, ...rest]) => ({ ...describe(first), further: rest.map(({ placeholder }) => placeholder) }),
  );
}
