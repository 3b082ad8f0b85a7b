import { CarryonError, type Harness } from '@carryon/core';
import { carryon } from '../carryon.ts';

export async function harnessWithHooks(name: string): Promise<Harness> {
  const harness = await carryon.harnesses.named(name);
  if (harness.hooks) return harness;
  throw new CarryonError('usage', `"${name}" is not a harness with command hooks.`, 'Usage: carryon hook HARNESS');
}
