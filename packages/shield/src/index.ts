import { rules as builtInRules } from './rules/index.ts';

export type { KnownSetting } from './detect/known-settings.ts';
export { scan } from './detect/scanner.ts';
export type { Finding } from './detect/span.ts';
export { classifyPath } from './files/classify.ts';
export { type SecretFile, secretFiles } from './files/patterns.ts';
export { isConfidentValue, type Learned, learnFromEnvironment, learnFromFile } from './learn.ts';
export { findPlaceholders, type Restored, restore } from './placeholder.ts';
export type { Masked, Secret } from './render.ts';
export type { CustomRule } from './rules/rule.ts';
export { createShield, type MaskedFile, type MaskedJson, type Shield, type ShieldSettings } from './shield.ts';

/** The built-in rules, each with the format that it follows. */
export const rules: readonly { readonly id: string; readonly format: string }[] = builtInRules;
