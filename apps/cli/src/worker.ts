import { parentPort } from 'node:worker_threads';
import { answerInThread } from '@carryon/engine';
import { carryonForThread } from './carryon.ts';
import { shrinkWhenIdle } from './idle-memory.ts';

shrinkWhenIdle();
if (parentPort) answerInThread(parentPort, carryonForThread().background);
