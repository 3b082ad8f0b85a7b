import { parentPort } from 'node:worker_threads';
import { answerInThread } from '@carryon/engine';
import { lastingBackground } from './background.ts';

if (parentPort) answerInThread(parentPort, lastingBackground);
