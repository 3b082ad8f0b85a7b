import { parentPort, workerData } from 'node:worker_threads';
import { answerInThread, readInThread } from '@carryon/engine';
import { carryonForThread, OPTIONS } from './carryon.ts';
import { shrinkWhenIdle } from './idle-memory.ts';

if (parentPort && workerData === 'read-ahead') readInThread(parentPort, OPTIONS);
else if (parentPort) {
  shrinkWhenIdle();
  answerInThread(parentPort, carryonForThread().background);
}
