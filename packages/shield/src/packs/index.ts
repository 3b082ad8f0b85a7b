export { parseIgnoreFile } from './ignore-file.ts';
export { parseRulePack, RulePackError, type RulePackProblem } from './rule-pack.ts';
