import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { CarryonError } from '@carryon/core';
import { replaceFile } from '@carryon/memory/internal';
import { applyEdits, modify, type ParseError, parse } from 'jsonc-parser';
import * as z from 'zod';
import { readText } from '../system/files.ts';
import { parseSettings } from './load.ts';
import { Config } from './schema.ts';

export interface Setting {
  /** Its names from the top of the file down, joined by dots. */
  key: string;
  value: unknown;
  default: unknown;
  description?: string;
}

type Schema = z.core.JSONSchema.JSONSchema;

/** The JSON Schema of the config file, as it is published. */
export function configSchema(): Schema {
  return z.toJSONSchema(Config, { io: 'input' });
}

function leaves({ properties = {} }: Schema, prefix = ''): [key: string, schema: Schema][] {
  return Object.entries(properties).flatMap(([name, inner]) => {
    if (typeof inner === 'boolean' || name === '$schema' || (name === 'version' && !prefix)) return [];
    return inner.properties ? leaves(inner, `${prefix}${name}.`) : [[prefix + name, inner]];
  });
}

function valueAt(config: unknown, key: string): unknown {
  return key.split('.').reduce((value, name) => Object(value)[name], config);
}

/** Every setting with the value in force. */
export function listSettings(config: Config): Setting[] {
  const defaults = Config.parse({});
  return leaves(configSchema()).map(([key, { description }]) => ({
    key,
    value: valueAt(config, key),
    default: valueAt(defaults, key),
    description,
  }));
}

function schemaOf(key: string): Schema {
  const all = new Map(leaves(configSchema()));
  const schema = all.get(key);
  if (schema) return schema;
  const near = [...all.keys()].filter((other) => other.split('.')[0] === key.split('.')[0]);
  const remedy = near.length > 0 ? `Choose from ${near.join(', ')}.` : 'Run `carryon config list` for the names.';
  throw new CarryonError('usage', `There is no setting "${key}".`, remedy);
}

export function getSetting(config: Config, key: string): unknown {
  schemaOf(key);
  return valueAt(config, key);
}

/** Text is taken as it is typed, and everything else as JSON. What is neither is left for the schema to refuse. */
function readValue(typed: string, { type }: Schema): unknown {
  if (type === 'string') return typed;
  const errors: ParseError[] = [];
  const value: unknown = parse(typed, errors);
  return errors.length > 0 ? typed : value;
}

/**
 * Sets one setting in the file at `path`, or with no `typed` value removes it, and returns its new value. Comments and
 * the other settings stay as they are, even bad ones, so that a file with several faults can be mended one at a time.
 */
export function writeSetting(path: string, key: string, typed?: string): unknown {
  const schema = schemaOf(key);
  const value = typed === undefined ? undefined : readValue(typed, schema);
  const names = key.split('.');
  const alone = Config.safeParse(names.reduceRight((inner, name) => ({ [name]: inner }), value));
  if (!alone.success) {
    const remedy = schema.type === 'array' ? `Give a JSON list, such as '["a", "b"]'.` : 'Nothing was changed.';
    throw new CarryonError('usage', `${key} cannot be "${typed}". ${alone.error.issues[0]?.message}.`, remedy);
  }

  const text = existsSync(path) ? readText(path) : '';
  const present = parseSettings(holderOf(names), text, path);
  if (value !== undefined || valueAt(present, key) !== undefined) {
    const edited = applyEdits(
      text,
      modify(text, names, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }),
    );
    // Of two entries with one name, the editor changes the first and the reader takes the last.
    if (JSON.stringify(valueAt(parse(edited), key)) !== JSON.stringify(value))
      throw new CarryonError('config-invalid', `${path} has ${key}, or its section, twice.`, 'Remove one of them.');
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    replaceFile(path, edited.endsWith('\n') ? edited : `${edited}\n`, text ? {} : { mode: 0o600 });
  }
  return valueAt(alone.data, key);
}

/** Accepts any file in which there are objects, or nothing, on the way to a setting. */
function holderOf([name, ...inner]: string[]): z.ZodType {
  return name === undefined ? z.unknown() : z.looseObject({ [name]: holderOf(inner).optional() });
}
