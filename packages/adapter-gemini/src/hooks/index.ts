import type { CommandHooks } from '@carryon/core';
import { HOOKS } from '../declarations.ts';
import { decode } from './decode.ts';
import { encode, encodeOversize } from './encode.ts';
import { Payload } from './payload.ts';

export const commandHooks: CommandHooks<Payload> = {
  declaration: HOOKS,
  parse: (input) => Payload.parse(input),
  decode,
  encode,
  encodeOversize,
};
