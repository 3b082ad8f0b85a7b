import { existsSync } from 'node:fs';
import { CarryonError, describeError } from '@carryon/core';
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import type * as z from 'zod';
import { readSmallFile, readText } from '../system/files.ts';
import { Config } from './schema.ts';
import { GuardSettings } from './settings/guard.ts';
import { MemorySettings } from './settings/memory.ts';

/** Parses JSON with comments against `schema`. An error names `path`, and the line or the setting at fault. */
export function parseSettings<Schema extends z.ZodType>(schema: Schema, text: string, path: string): z.infer<Schema> {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split('\n').length;
    const message = `${path}, line ${line}, is not valid JSON (${printParseErrorCode(errors[0].error)}).`;
    throw new CarryonError('config-invalid', message, 'Correct it, or delete the file to use the defaults.');
  }
  const result = schema.safeParse(value ?? {});
  if (result.success) return result.data;
  const problems = result.error.issues.map((issue) => `${issue.path.join('.') || 'the top level'}: ${issue.message}`);
  throw new CarryonError(
    'config-invalid',
    `${path} has a bad setting at ${problems.join('; at ')}.`,
    'Correct it, or remove it to use the default.',
  );
}

/** The user's settings. If they are broken, the defaults and the `problem`, so that a session can go on. */
export function loadConfig(path: string): { config: Config; problem?: CarryonError } {
  try {
    return { config: parseSettings(Config, existsSync(path) ? readText(path) : '', path) };
  } catch (error) {
    const problem = CarryonError.is(error)
      ? error
      : new CarryonError(
          'config-invalid',
          `${path} cannot be read: ${describeError(error)}.`,
          'Check its permissions.',
        );
    return { config: Config.parse(precautionsIn(path)), problem };
  }
}

/**
 * What can be made out of a broken file's exclusions, guards and harnesses. A slip elsewhere in it must not start capture
 * in those folders, let those commands through, or leave those harnesses' hooks without the shield.
 */
function precautionsIn(path: string) {
  const { memory, guard, harnesses } = Object(parse(readSmallFile(path) ?? ''));
  const { commands, deny } = GuardSettings.unwrap().shape;
  return {
    harnesses: Config.shape.harnesses.safeParse(harnesses).data,
    memory: { exclude: MemorySettings.shape.exclude.safeParse(memory?.exclude).data },
    guard: { commands: commands.safeParse(guard?.commands).data, deny: deny.safeParse(guard?.deny).data },
  };
}
