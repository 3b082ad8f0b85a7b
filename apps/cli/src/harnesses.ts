import { fileURLToPath } from 'node:url';
import { claudeHarness } from '@carryon/adapter-claude';
import { codexHarness } from '@carryon/adapter-codex';
import { geminiHarness } from '@carryon/adapter-gemini';
import { ompHarness } from '@carryon/adapter-omp';
import { opencodeHarness } from '@carryon/adapter-opencode';
import type { Harness } from '@carryon/core';

const beside = (path: string) => fileURLToPath(new URL(path, import.meta.url));
/** The program and arguments that run this CLI, wherever the PATH leads. */
export const CARRYON = [process.execPath, beside('../bin/carryon.js')];

/** Those that come with carryon. The build copies each one's plugin to `plugins/NAME`. */
export const BUILT_IN: readonly Harness[] = [
  claudeHarness(beside('./plugins/claude')),
  ompHarness(beside('./plugins/omp')),
  codexHarness(beside('./plugins/codex')),
  geminiHarness(beside('./plugins/gemini')),
  opencodeHarness(beside('./plugins/opencode')),
];
