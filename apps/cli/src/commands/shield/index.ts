import { Command } from '@commander-js/extra-typings';
import { allow, grant, trust } from './loosen.ts';
import { audit, list, rules, scrub } from './reports.ts';
import { mask, scan } from './scan.ts';

export const shield = new Command('shield').description('Find, mask and allow secrets. No command prints one.');

for (const command of [scan, mask, audit, list, rules, allow, grant, trust, scrub]) shield.addCommand(command);
