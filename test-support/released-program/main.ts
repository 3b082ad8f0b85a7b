/**
 * A program that was written against release 0.1.0, and compiles and runs there. Every later release must do the same
 * for it, so mend the packages and never this folder. Run it in an empty folder, with a scratch home.
 */
import { deepStrictEqual as same } from 'node:assert';
import { useAdapters, useEngine, useTestkit } from './live.ts';
import { lostValues } from './names.ts';
import { useAutopilot, useCore, useGauge, useShield } from './pure.ts';
import { useBackends, useKnowledge, useMemory } from './stored.ts';

same(lostValues, []);
const USES = [
  useCore,
  useShield,
  useGauge,
  useAutopilot,
  useMemory,
  useBackends,
  useKnowledge,
  useEngine,
  useAdapters,
  useTestkit,
];
for (const use of USES) await use();
console.log('It all works.');
