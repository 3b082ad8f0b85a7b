import { parentPort } from 'node:worker_threads';
import { answerInThread } from '@carryon/engine';
import { lastingBackground } from './background.ts';
import { shrinkWhenIdle } from './idle-memory.ts';

shrinkWhenIdle();
if (parentPort) answerInThread(parentPort, lastingBackground);
