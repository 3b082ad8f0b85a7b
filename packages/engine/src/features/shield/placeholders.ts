import { isAbsolute, relative } from 'node:path';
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

/** What has been masked in a project, by which rule and where first. It holds no value. */
export function listPlaceholders({ vault }: Shields, shield: ProjectShield): Placeholder[] {
  if (vault instanceof Error) throw vault;
  const { allow, grants } = shield.setup.allowances;
  const inspector = shield.inspector();
  const shortened = (source: string) => (isAbsolute(source) ? relative(shield.place.worktree, source) : source);
  return shield.projects
    .flatMap((project) => vault.list(project))
    .map(({ placeholder, ruleId, source = '', firstSeen }) => ({
      placeholder,
      ruleId,
      source: inspector.mask(shortened(source)).text,
      firstSeen: new Date(firstSeen).toISOString(),
      allowed: allow.includes(placeholder),
      grants: grants.filter((grant) => grant.placeholder === placeholder).map(({ program }) => program),
    }));
}
