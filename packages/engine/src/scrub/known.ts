import { createHmac } from 'node:crypto';
import { rules } from '@carryon/shield';
import manifest from '../../package.json' with { type: 'json' };
import type { ProjectShield } from '../secrets/project-shield.ts';

/** What a shield masks, named by keyed digests: without the key, a digest of a password could be guessed. */
export interface Known {
  /** Only reading everything shows where one of these applies. */
  rules: string[];
  /** What the index can look up: each value, and each placeholder whose harmless value is to be put back. */
  values: Map<string, string>;
  /** What the user has let through. When one of these goes, everything has to be read. */
  exemptions: string[];
}

/** A turn's end asks about thousands of values, nearly all for the second time. */
const digests = new WeakMap<ProjectShield, Map<string, string>>();

export function knownTo(shield: ProjectShield): Known {
  const { key, rules: custom = [], disabledRules = [], inlineAllow } = shield.policy;
  // The user's own, which are the same in every worktree.
  const { allow = [] } = shield.setup.policy;
  const made = digests.get(shield) ?? new Map<string, string>();
  digests.set(shield, made);
  const digestOf = (text: string) => {
    const digest =
      made.get(text) ??
      createHmac('sha256', key ?? '')
        .update(text)
        .digest('hex')
        .slice(0, 16);
    made.set(text, digest);
    return digest;
  };

  const { knownValues, knownSettings } = shield.known();
  const values = key ? [...knownValues, ...knownSettings.map(({ before, value }) => before + value)] : [];
  const harmless = shield.harmless().map(({ placeholder }) => placeholder);
  return {
    rules: [[manifest.version, rules.length], ...custom].map((rule) => digestOf(JSON.stringify(rule))),
    values: new Map([...values, ...harmless].map((value) => [digestOf(value), value])),
    exemptions: [...disabledRules, ...allow, ...(inlineAllow ? ['carryon:allow'] : [])].map(digestOf),
  };
}
