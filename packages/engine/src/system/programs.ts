import { existsSync } from 'node:fs';
import { programPath } from '@carryon/core/internal';

/** What to start for a program on the PATH, and never one that lies in the working folder. */
export const programToStart = (name: string) => programPath(name, process, existsSync);
