import { parentPort } from 'node:worker_threads';
import { answerInThread } from '@carryon/engine';
import { background } from './background.ts';

if (parentPort) answerInThread(parentPort, background);
